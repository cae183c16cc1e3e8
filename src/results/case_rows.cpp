#include "results/case_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace warpgauge {
namespace {

using Json = nlohmann::json;

const std::string kRealTime = "real_time";

// A counter can take the name of a key that the row lacks, so each lookup checks the type.
std::string text_at(const Json& row, const char* key) {
  const auto found = row.find(key);
  return found != row.end() && found->is_string() ? found->get<std::string>() : "";
}

bool flag_at(const Json& row, const char* key) {
  const auto found = row.find(key);
  return found != row.end() && found->is_boolean() && found->get<bool>();
}

int count_at(const Json& row, const char* key) {
  const auto found = row.find(key);
  if (found == row.end() || !found->is_number()) return 0;
  return static_cast<int>(std::clamp(found->get<double>(), 0.0, 1e9));
}

struct RowName {
  std::string case_name;
  std::string aggregate;  // empty for a repetition
};

RowName name_of(const Json& row) {
  const std::string name = text_at(row, "name");
  const std::string type = text_at(row, "run_type");
  RowName result{text_at(row, "run_name"), text_at(row, "aggregate_name")};
  if (name.empty() && result.case_name.empty()) throw std::runtime_error("a row has no name");
  // Before version 1.5, only the suffix marks an aggregate.
  const std::size_t mark = name.rfind('_');
  const std::string suffix = mark == std::string::npos ? "" : name.substr(mark + 1);
  constexpr std::array<std::string_view, 6> kSuffixes = {"mean", "median", "stddev",
                                                         "cv",   "BigO",   "RMS"};
  const bool is_aggregate = type == "aggregate" || (type.empty() && name != result.case_name &&
                                                    std::ranges::count(kSuffixes, suffix) > 0);
  if (!is_aggregate) result.aggregate.clear();
  if (is_aggregate && result.aggregate.empty()) result.aggregate = suffix;
  if (result.case_name.empty()) result.case_name = is_aggregate ? name.substr(0, mark) : name;
  return result;
}

double nanoseconds_per_unit(const Json& row) {
  const std::string unit = text_at(row, "time_unit");
  if (unit == "ns" || !row.contains("time_unit")) return 1;
  if (unit == "us") return 1e3;
  if (unit == "ms") return 1e6;
  if (unit == "s") return 1e9;
  throw std::runtime_error(fmt::format("a row has the unknown time_unit \"{:.20}\"", unit));
}

// The times, in nanoseconds, and the counters; those that are finite.
std::map<std::string, double> figures_of(const Json& row, const std::string& name) {
  constexpr std::array<std::string_view, 6> kBookkeeping = {
      "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads",
      "iterations"};
  const auto time = row.find(kRealTime);
  if (time == row.end() || !(time->is_number() || time->is_null())) {
    throw std::runtime_error(fmt::format(
        "it is not Google Benchmark output: \"{:.200}\" has no number for real_time", name));
  }
  const double unit = nanoseconds_per_unit(row);
  std::map<std::string, double> figures;
  for (const auto& [key, value] : row.get_ref<const Json::object_t&>()) {
    if (!value.is_number() || std::ranges::count(kBookkeeping, key) > 0) continue;
    const double figure = value.get<double>() * (key == kRealTime || key == "cpu_time" ? unit : 1);
    if (std::isfinite(figure)) figures.emplace_hint(figures.end(), key, figure);
  }
  return figures;
}

void worsen(Measurement& measurement, State state, const std::string& message) {
  if (state <= measurement.state) return;
  measurement.state = state;
  measurement.message = message;
}

// No clock gives a time outside these bounds, and within them no ratio overflows.
bool has_time(const std::map<std::string, double>& figures) {
  const auto time = figures.find(kRealTime);
  return time != figures.end() && time->second > 1e-30 && time->second < 1e30;
}

}  // namespace

CaseRows::Gathered& CaseRows::case_named(const std::string& name) {
  const auto [entry, is_new] = index_.try_emplace(name, cases_.size());
  if (is_new) cases_.push_back({.measurement = {.name = name}});
  return cases_[entry->second];
}

void CaseRows::add(const Json& row) {
  const auto [name, aggregate] = name_of(row);
  if (aggregate == "BigO" || aggregate == "RMS") return;  // about a family, and not a case
  Gathered& gathered = case_named(name);
  Measurement& measurement = gathered.measurement;
  measurement.threads = std::max(measurement.threads, count_at(row, "threads"));
  if (flag_at(row, "error_occurred")) {
    worsen(measurement, State::error, text_at(row, "error_message"));
  } else if (flag_at(row, "skipped")) {
    worsen(measurement, State::skipped, text_at(row, "skip_message"));
  } else if (aggregate.empty()) {
    const Figures figures = figures_of(row, name);
    if (!has_time(figures)) return worsen(measurement, State::zero_time, "");
    for (const auto& [figure, value] : figures) gathered.repetitions[figure].push_back(value);
    gathered.aggregates.clear();
  } else if (aggregate == "cv") {
    if (const Json cv = row.value(kRealTime, Json()); cv.is_number())
      measurement.cv = cv.get<double>();
  } else if (gathered.repetitions.empty()) {
    gathered.aggregates.try_emplace(aggregate, figures_of(row, name));
    gathered.aggregated = std::max(gathered.aggregated, count_at(row, "repetitions"));
  }
}

void CaseRows::summarise_repetitions(Gathered& gathered) {
  Measurement& measurement = gathered.measurement;
  for (const auto& [figure, values] : gathered.repetitions) {
    measurement.counters[figure] = median_of(values);
  }
  std::vector<double> logs = std::move(gathered.repetitions[kRealTime]);
  measurement.repetitions = static_cast<int>(logs.size());
  if (logs.size() < 2) return;
  std::ranges::sort(logs);  // so that rounding does not depend on the rows' order
  for (double& value : logs) value = std::log(value);
  const double mean = std::reduce(logs.begin(), logs.end()) / measurement.repetitions;
  const double middle = median_of(logs);
  measurement.below = middle - logs.front();
  measurement.above = logs.back() - middle;
  double squares = 0;
  for (double& value : logs) {
    squares += (value - mean) * (value - mean);
    value = std::abs(value - middle);
  }
  constexpr double kSigmasPerMedianDeviation = 1.4826;
  measurement.spread = std::sqrt(squares / (measurement.repetitions - 1));
  measurement.core_spread = kSigmasPerMedianDeviation * median_of(std::move(logs));
}

void CaseRows::summarise_aggregates(Gathered& gathered) {
  Measurement& measurement = gathered.measurement;
  auto& aggregates = gathered.aggregates;
  const auto centre = aggregates.find(aggregates.contains("median") ? "median" : "mean");
  if (centre == aggregates.end()) {
    if (measurement.state != State::timed) return;
    throw std::runtime_error(
        fmt::format("\"{:.200}\" has no repetition, median or mean", measurement.name));
  }
  if (!has_time(centre->second)) return worsen(measurement, State::zero_time, "");
  measurement.counters = centre->second;
  const bool has_spread = aggregates["stddev"].contains(kRealTime);
  measurement.repetitions = has_spread ? gathered.aggregated : 1;
  measurement.spread = std::abs(aggregates["stddev"][kRealTime]) / centre->second[kRealTime];
  measurement.core_spread = measurement.spread;
}

std::vector<Measurement> CaseRows::take_measurements() {
  std::vector<Measurement> measurements;
  measurements.reserve(cases_.size());
  for (Gathered& slot : cases_) {
    Gathered gathered = std::move(slot);
    if (gathered.repetitions.empty()) {
      summarise_aggregates(gathered);
    } else {
      summarise_repetitions(gathered);
    }
    Measurement& measurement = gathered.measurement;
    measurement.time_ns = measurement.counter(kRealTime);
    measurement.counters.erase(kRealTime);
    if (measurement.state == State::skipped && measurement.time_ns) {
      measurement.state = State::timed;  // only some repetitions were skipped
    }
    measurements.push_back(std::move(measurement));
  }
  return measurements;
}

}  // namespace warpgauge
