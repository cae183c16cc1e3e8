// Gathers Google Benchmark's rows into cases, whichever version of the library wrote them.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "results/run.hpp"

namespace warpgauge {

class CaseRows {
 public:
  // Throws std::runtime_error for what is not a row.
  void add(const nlohmann::json& row);
  // In the order of their first rows.
  std::vector<Measurement> take_measurements();

 private:
  using Figures = std::map<std::string, double>;

  struct Gathered {
    Measurement measurement;
    std::map<std::string, std::vector<double>> repetitions;  // by figure
    std::map<std::string, Figures> aggregates;               // by aggregate; until a repetition
    int aggregated = 2;  // the fewest repetitions that aggregates can stand for
  };

  Gathered& case_named(const std::string& name);
  static void summarise_repetitions(Gathered& gathered);
  static void summarise_aggregates(Gathered& gathered);

  std::vector<Gathered> cases_;
  std::unordered_map<std::string, std::size_t> index_;
};

}  // namespace warpgauge
