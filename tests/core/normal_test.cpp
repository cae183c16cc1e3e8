// What follows the tables of `show`, and of `run`.
#include <algorithm>

#include <gmock/gmock.h>

#include "support/process.hpp"
#include "support/sample_result.hpp"

namespace warpgauge::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kRead = "dram/op:read/impl:tuned";
const std::string kWrite = "dram/op:write/impl:tuned";
const std::string kL2Latency = "latency/level:l2";

// Beside a copy of the program, as if installed, lies a short recording of an H100.
class Normal : public testing::Test {
 protected:
  Normal() {
    std::filesystem::copy_file(kProgram, folder / "warpgauge");
    std::filesystem::create_directory(folder / "recordings");
    result.device = {.name = "NVIDIA H100", .sm_count = 132, .memory_clock_hz = 2.6e9, .ecc = true};
    result.cases = {headline(kRead, "bytes_per_second", 3000e9),
                    headline(kWrite, "bytes_per_second", 3200e9),
                    headline(kL2Latency, "cycles_per_access", 280)};
    recording = folder.write("recordings/h100.json", to_json(result));
  }

  static CaseRecord headline(const std::string& name, const std::string& counter, double value) {
    CaseRecord record = measured_case(name, {1e6});
    record.rows[0].counters[counter] = value;
    return record;
  }

  double& read_rate() { return result.cases[0].rows[0].counters["bytes_per_second"]; }
  double& write_rate() { return result.cases[1].rows[0].counters["bytes_per_second"]; }
  double& latency() { return result.cases[2].rows[0].counters["cycles_per_access"]; }

  Finished shown(const std::string& format = "text") {
    Finished finished = run({folder / "warpgauge", "show",
                             folder.write("run.json", to_json(result)), "--format", format});
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished;
  }

  // Without the tables above it; empty if there is none.
  std::string verdict() {
    const std::string out = shown().out;
    return out.substr(std::min(out.find("Is this normal?"), out.size()));
  }

  Folder folder;
  Result result;
  std::string recording;
};

TEST_F(Normal, WithinFivePercentIsNormal) {
  read_rate() *= 0.951;
  latency() *= 1.049;
  EXPECT_THAT(verdict(), HasSubstr("Yes: every headline figure (3 compared) is within 5%"));
}

TEST_F(Normal, NamesWhatIsOffAndByHowMuch) {
  read_rate() = 2400e9;
  latency() = 263.2;
  EXPECT_THAT(verdict(),
              AllOf(HasSubstr("(2 of 3 compared)"), Not(HasSubstr(kWrite)), Not(HasSubstr("clock")),
                    ContainsRegex(kRead + " +2400 GB/s +3000 GB/s +20.0% lower, which is worse"),
                    ContainsRegex("263.2 cycles +280.0 cycles +6.0% lower, which is better")));
}

TEST_F(Normal, SaysWhatElseWasDifferent) {
  latency() *= 1.051;
  result.cases[2].rows[0].counters["sm_clock_hz"] = 1.2e9;
  result.cases[2].warnings = {"throttled in 1 of 1 samples"};
  result.device.memory_clock_hz = 1.6e9;
  result.device.ecc = false;
  EXPECT_THAT(verdict(), AllOf(HasSubstr("5.1% higher, which is worse"),
                               HasSubstr("SM clock was 1200 MHz, and 1500 MHz in the recording"),
                               HasSubstr("memory clock was 1600 MHz"), HasSubstr("ECC was off"),
                               HasSubstr("throttled in 1 of 1")));
}

TEST_F(Normal, OtherWorkAndFailedCasesAreNotCompared) {
  read_rate() *= 0.5;
  write_rate() *= 0.5;
  latency() *= 1.01;
  ++result.cases[0].revision;
  result.cases[1].work = WorkRecord{.footprint_bytes = 400'000'000};
  EXPECT_THAT(verdict(), AllOf(HasSubstr("Yes: every headline figure (1 compared)"),
                               HasSubstr("2 more could not be compared")));
  result.cases[2].status = Status::failed;
  EXPECT_THAT(verdict(), HasSubstr("lacks these revisions or footprints, so go by the share"));
}

TEST_F(Normal, AnotherModelGetsItsShareOfPeak) {
  const auto by_peak =
      AllOf(HasSubstr("no recording of this model"), ContainsRegex(kRead + " +3000 GB/s +50.0%\n"));
  result.device.sm_count = 114;
  EXPECT_THAT(verdict(), by_peak);
  result.device = {.name = "NVIDIA H10", .sm_count = 132};
  EXPECT_THAT(verdict(), by_peak);
}

TEST_F(Normal, AHeadlineWithoutAPeakIsLeftOut) {
  result.device.sm_count = 114;
  result.cases.push_back(headline("bandwidth/level:l2", "bytes_per_second", 8000e9));
  result.cases.back().rows[0].counters.erase("share_of_peak");
  EXPECT_THAT(verdict(), AllOf(HasSubstr(kRead), Not(HasSubstr("level:l2"))));
}

TEST_F(Normal, AnotherSuiteGetsNoVerdict) {
  result.cases = {measured_case("saxpy/threads:64", {1e6})};
  EXPECT_EQ(verdict(), "");
}

TEST_F(Normal, JsonAndCsvHoldOnlyTheirOwn) {
  read_rate() *= 0.5;
  const Finished json = shown("json");
  EXPECT_EQ(parse_result(json.out).cases.size(), 3);
  EXPECT_THAT(json.err, HasSubstr("50.0% lower"));
  EXPECT_EQ(std::ranges::count(shown("csv").out, '\n'), 4);
  EXPECT_THAT(shown("markdown").out, HasSubstr("\n\n| case | here | recorded | off by |\n"));
}

TEST_F(Normal, ADamagedRecordingIsOnlyAWarning) {
  std::filesystem::resize_file(recording, std::filesystem::file_size(recording) / 2);
  const Finished finished = shown();
  EXPECT_THAT(finished.err, HasSubstr("h100.json: it is cut off"));
  EXPECT_THAT(finished.out, HasSubstr("go by the share of peak"));
}

TEST(Recordings, AreFoundFromTheBuildFolder) {
  const Folder folder;
  Result result = result_of({measured_case(kRead, {1e6})});
  result.device = {.name = "NVIDIA H200", .sm_count = 132};
  result.cases[0].revision = 0;
  EXPECT_THAT(warpgauge({"show", folder.write("run.json", to_json(result))}).out,
              HasSubstr("The recording of this model lacks these revisions"));
}

}  // namespace
}  // namespace warpgauge::test
