#include "warpgauge/result.hpp"

#include "results/run.hpp"
#include "results/schema.hpp"

namespace warpgauge {
namespace {

std::optional<double> median(std::vector<double> values) {
  if (values.empty()) return {};
  return median_of(std::move(values));
}

}  // namespace

std::string_view to_string(Status status) {
  return schema::names(status).at(static_cast<std::size_t>(status));
}

std::string_view to_string(Verdict verdict) {
  return schema::names(verdict).at(static_cast<std::size_t>(verdict));
}

std::string_view family_of(std::string_view case_name) {
  return case_name.substr(0, case_name.find('/'));
}

std::optional<double> median_time_ns(const CaseRecord& record) {
  std::vector<double> times;
  for (const Row& row : record.rows) {
    if (row.aggregate_name.empty()) times.push_back(row.real_time);
  }
  return median(std::move(times));
}

std::optional<double> median_counter(const CaseRecord& record, const std::string& counter) {
  std::vector<double> values;
  for (const Row& row : record.rows) {
    const auto found = row.counters.find(counter);
    if (row.aggregate_name.empty() && found != row.counters.end()) values.push_back(found->second);
  }
  return median(std::move(values));
}

}  // namespace warpgauge
