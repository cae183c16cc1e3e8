// A finding's view of a result: it hands out figures, and remembers which cases gave them.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "warpgauge/result.hpp"

namespace warpgauge::findings {

// The result cannot answer; the message says what it lacks.
class Missing : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The cases are there, but their curve does not have the shape that the question is about.
class Unclear : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Figure {
  double value = 0;  // the median, above zero
  double noise = 0;  // the repetitions' standard deviation, as a share of it
};

// By more than their noise, and more than runs of one case differ between processes.
bool differ(Figure a, Figure b);
inline bool above(Figure a, Figure b) { return a.value > b.value && differ(a, b); }

// One case of several that differ in a number.
struct Step {
  int number;
  std::string name;
};

struct Option {
  std::string label;
  Figure rate;
  std::string name;
};

// The first that is no slower than the fastest, beyond the noise. So list the simplest first.
Option best_of(const std::vector<Option>& options);

// A case that failed or was skipped is no evidence: asking for it throws Missing.
class Evidence {
 public:
  explicit Evidence(const Result& result) : result_(result) {}

  [[nodiscard]] const Device& device() const { return result_.device; }
  [[nodiscard]] const std::vector<std::string>& cited() const { return cited_; }
  // What is doubtful about the cited cases; empty if nothing is.
  [[nodiscard]] std::string caveat() const;
  [[nodiscard]] bool has(const std::string& name) const { return find(name) != nullptr; }
  // The cases called `before`, a number, `after`; in rising order, and at least `fewest`.
  [[nodiscard]] std::vector<Step> series(const std::string& before, const std::string& after = "",
                                         std::size_t fewest = 1) const;

  const CaseRecord& record(const std::string& name);
  const KernelRecord& kernel(const std::string& name);
  double occupancy_percent(const std::string& name);
  double observed(const std::string& name, const std::string& observation);
  Figure rate(const std::string& name);       // in billions of its unit of work per second
  Figure bandwidth(const std::string& name);  // useful GB/s
  Figure cycles(const std::string& name);
  Figure clock_hz(const std::string& name);
  Option option(const std::string& label, const std::string& name) {
    return {label, rate(name), name};
  }

 private:
  [[nodiscard]] const CaseRecord* find(const std::string& name) const;
  Figure figure(const std::string& name, const char* counter, double unit);

  const Result& result_;
  std::vector<std::string> cited_;
};

}  // namespace warpgauge::findings
