// Runs the real programs, in a folder that is removed afterwards.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

namespace warpgauge::test {

using Strings = std::vector<std::string>;

inline const std::string kProgram = WARPGAUGE_BUILD_FOLDER "/warpgauge";

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  // Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& contents) const;
  [[nodiscard]] Strings names() const;

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::string& path);

struct Finished {
  int code;  // minus the signal, if one killed it
  std::string out;
  std::string err;
};

class Process {
 public:
  // In a process group of its own, as a shell would start it. `terminal` names the file that its
  // standard error goes to instead.
  explicit Process(const Strings& command, const Strings& environment = {},
                   const std::string& terminal = "");

  // To the whole group, as Ctrl-C does.
  void signal(int number) const;
  Finished wait();

 private:
  Folder streams_;
  pid_t id_;
};

// `environment` holds "NAME=value" settings, on top of the test's own.
Finished run(const Strings& command, const Strings& environment = {});
// The same for build/warpgauge.
Finished warpgauge(Strings arguments, const Strings& environment = {});

}  // namespace warpgauge::test
