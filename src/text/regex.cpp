#include "text/regex.hpp"

#include <array>
#include <stdexcept>

#include <regex.h>

namespace warpgauge {

struct Regex::Compiled {
  explicit Compiled(const std::string& pattern) {
    if (const int error = regcomp(&regex, pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
      std::array<char, 200> cause{};
      regerror(error, &regex, cause.data(), cause.size());
      throw std::runtime_error("'" + pattern + "' is not a regular expression: " + cause.data());
    }
  }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() { regfree(&regex); }

  regex_t regex{};
};

Regex::Regex(const std::string& pattern) : compiled_(std::make_shared<Compiled>(pattern)) {}

bool Regex::found_in(const std::string& text) const {
  return regexec(&compiled_->regex, text.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace warpgauge
