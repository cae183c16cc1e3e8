// The names of users' functions, and which of them --filter lets through.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "code/resources.hpp"
#include "text/regex.hpp"

namespace warpgauge::inspect {

// The same for a function in two builds, although nvcc puts a hash of the source file into the
// symbols of local functions, and a serial number into those of copies.
std::string identity_of(std::string_view symbol);

class Selection {
 public:
  // A POSIX extended regular expression, to be found in the name or the symbol.
  explicit Selection(const std::optional<std::string>& filter) : filter_(filter) {}

  // Demangles, in one go, what the other members are then asked about.
  void learn(std::span<const code::Resources> functions);

  [[nodiscard]] bool wants(const std::string& symbol) const { return known_.at(symbol).wanted; }
  // With the parameters. The symbol itself, if it is not mangled or expands beyond reading.
  [[nodiscard]] const std::string& signature(const std::string& symbol) const {
    return known_.at(symbol).signature;
  }

 private:
  struct Known {
    std::string signature;
    bool wanted = true;
  };

  std::optional<Regex> filter_;
  std::unordered_map<std::string, Known> known_;
};

}  // namespace warpgauge::inspect
