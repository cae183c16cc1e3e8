#include "experiment/selection.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <fmt/core.h>
#include <regex.h>

#include "warpgauge/result.hpp"

namespace warpgauge {
namespace {

using Matcher = std::function<bool(const Entry&)>;

// POSIX extended syntax, as in Google Benchmark. std::regex overflows the stack on long patterns.
Matcher regular_expression(const std::string& pattern) {
  auto compiled = std::make_unique<regex_t>();
  if (const int error = regcomp(compiled.get(), pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> cause{};
    regerror(error, compiled.get(), cause.data(), cause.size());
    throw std::runtime_error(
        fmt::format("'{}' is not a regular expression: {}", pattern, cause.data()));
  }
  const std::shared_ptr<regex_t> expression(
      compiled.release(), [](regex_t* owned) { regfree(std::unique_ptr<regex_t>(owned).get()); });
  return [expression](const Entry& entry) {
    return regexec(expression.get(), entry.name.c_str(), 0, nullptr, 0) == 0;
  };
}

// "dram" means that family, and not latency/level:dram as well.
Matcher family_or_expression(const Suite& suite, const std::string& pattern) {
  Matcher in_family = [pattern](const Entry& entry) { return family_of(entry.name) == pattern; };
  return std::ranges::any_of(suite.entries, in_family) ? in_family : regular_expression(pattern);
}

Matcher benchmark_filter(const std::string& filter) {
  if (filter.empty() || filter == "all") return [](const Entry&) { return true; };
  if (filter.starts_with('-')) return std::not_fn(regular_expression(filter.substr(1)));
  return regular_expression(filter);
}

}  // namespace

std::vector<const Entry*> select(const Suite& suite, const Selection& selection) {
  const auto require_a_match = [&](const Matcher& matches, const std::string& pattern) {
    if (std::ranges::none_of(suite.entries, matches)) {
      throw std::runtime_error(
          fmt::format("no case matches '{}'; `warpgauge list` shows the cases", pattern));
    }
    if (selection.quick && std::ranges::none_of(suite.entries, [&](const Entry& entry) {
          return entry.quick && matches(entry);
        })) {
      throw std::runtime_error(
          fmt::format("no case of --quick matches '{}'; leave --quick out", pattern));
    }
    return matches;
  };
  const Matcher passes = require_a_match(benchmark_filter(selection.filter), selection.filter);
  std::vector<Matcher> wanted;
  for (const std::string& pattern : selection.patterns) {
    wanted.push_back(require_a_match(family_or_expression(suite, pattern), pattern));
  }

  std::vector<const Entry*> entries;
  for (const Entry& entry : suite.entries) {
    const bool asked = wanted.empty() || std::ranges::any_of(wanted, [&](const Matcher& matches) {
                         return matches(entry);
                       });
    if (asked && passes(entry) && (entry.quick || !selection.quick)) entries.push_back(&entry);
  }
  if (entries.empty()) throw std::runtime_error("no case matches both the patterns and the filter");
  return entries;
}

}  // namespace warpgauge
