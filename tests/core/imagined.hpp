#pragma once

#include <gmock/gmock.h>

#include "findings/findings.hpp"
#include "support/process.hpp"
#include "support/sample_result.hpp"

namespace warpgauge::test {

// A made-up GPU on which every case of the suite is alike, until a test says otherwise.
class Imagined {
 public:
  Imagined() {
    static const Result kNames = read_result(WARPGAUGE_SOURCE_FOLDER "/results/h100.json");
    result = result_of({});
    result.device.max_threads_per_sm = 1000;
    result.device.peak_dram_bytes_per_second = 100e9;
    for (const CaseRecord& real : kNames.cases) {
      CaseRecord& record = result.cases.emplace_back(measured_case(real.name, {1, 1, 1}));
      record.kernel->stack_bytes = 0;
      record.work->count = 512;
      for (const auto& [name, value] : real.observations) record.observations[name] = 0;
    }
    figure("", 100);
  }

  // Each applies to the cases whose name, followed by "/", holds `part`.
  // The figure is the rate in billions a second, and the cycles as well.
  Imagined& figure(const std::string& part, double value, double spread = 0) {
    return change(part, [=](CaseRecord& record) {
      for (Row& row : record.rows) {
        const double sample = value * (1 + spread * (row.repetition_index - 1));
        row.counters["items_per_second"] = row.counters["bytes_per_second"] = sample * 1e9;
        row.counters["cycles_per_access"] = sample;
      }
    });
  }
  Imagined& stack(const std::string& part, std::uint64_t bytes) {
    return change(part, [=](CaseRecord& record) { record.kernel->stack_bytes = bytes; });
  }
  Imagined& observe(const std::string& part, const char* name, double value) {
    return change(part, [=](CaseRecord& record) { record.observations[name] = value; });
  }
  Imagined& change(const std::string& part, const std::function<void(CaseRecord&)>& edit) {
    for (CaseRecord& record : result.cases) {
      if ((record.name + "/").find(part) != std::string::npos) edit(record);
    }
    return *this;
  }

  [[nodiscard]] findings::Finding finding(const char* id) const {
    return findings::explain(result, {id}).at(0);
  }

  void expect(const char* id, double value, const Strings& phrases) const {
    const findings::Finding found = finding(id);
    ASSERT_TRUE(found.answer) << found.missing;
    std::string text;
    for (const std::string& sentence : found.answer->sentences) text += sentence + " ";
    for (const std::string& phrase : phrases)
      EXPECT_THAT(text + found.answer->advice, testing::HasSubstr(phrase));
    EXPECT_NEAR(found.answer->value, value, 1e-6 * value) << id;
  }

  Result result;
};

}  // namespace warpgauge::test
