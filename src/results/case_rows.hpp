// Gathers Google Benchmark's rows into cases, whichever version of the library wrote them.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/row_stream.hpp"
#include "results/run.hpp"

namespace warpgauge {

class CaseRows {
 public:
  // Throws std::runtime_error for what is not a row.
  void add(RowMembers row);
  // In the order of their first rows.
  std::vector<Measurement> take_measurements();

 private:
  using Figures = std::map<std::string, double>;

  struct Series {
    std::vector<double> values;
    int last_repetition = 0;  // so that of a repeated key the first counts
  };

  struct Gathered {
    Measurement measurement;
    std::map<std::string, Series> repetitions;  // by figure
    std::map<std::string, Figures> aggregates;  // by aggregate; until a repetition
    int aggregated = 2;  // the fewest repetitions that aggregates can stand for
  };

  Gathered& case_named(std::string_view name);
  static void add_repetition(RowMembers row, Gathered& gathered);
  static void summarise_repetitions(Gathered& gathered);
  static void summarise_aggregates(Gathered& gathered);

  std::vector<Gathered> cases_;
  std::unordered_map<std::string, std::size_t> index_;
};

}  // namespace warpgauge
