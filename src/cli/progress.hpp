#pragma once

#include <cstddef>
#include <string>

namespace warpgauge::cli {

// One line that rewrites itself on standard error, if that is a terminal; gone at the end.
class Progress {
 public:
  Progress(std::string prefix, std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t finished, const std::string& name) const;

 private:
  std::string prefix_;
  std::size_t total_;
  bool on_terminal_;
};

}  // namespace warpgauge::cli
