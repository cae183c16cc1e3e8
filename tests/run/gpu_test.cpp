#include <algorithm>
#include <array>
#include <csignal>

#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "run/on_gpu.hpp"

namespace warpgauge::test {
namespace {

using testing::HasSubstr;

std::string failed_proofs(const Proofs& proofs) {
  std::string names;
  if (proofs.output != Verdict::passed) names += "output";
  if (proofs.placement != Verdict::passed) names += "placement";
  if (proofs.code != Verdict::passed) names += "code";
  if (proofs.physics != Verdict::passed) names += "physics";
  return names;
}

TEST_F(OnGpu, HealthMeasuresEachOfItsCasesAndJudgesItsFileAlike) {
  const Finished health = warpgauge({"health", "-o", file});
  EXPECT_THAT(health.code, testing::AnyOf(0, 3)) << health.out << health.err;
  const Result result = read_result(file);
  EXPECT_EQ(std::ranges::count(result.cases, Status::ok, &CaseRecord::status), 12);
  EXPECT_EQ(warpgauge({"health", file}).out, health.out);
}

TEST_F(OnGpu, EachPlantedFaultFailsItsOwnProofAndNoOther) {
  const Result result = measure({kPlanted, "run", "fault:", "healthy:"}, 1);
  for (const auto& [fault, proof, reason] :
       {std::array{"wrong_word", "output", "1 of 768 words are wrong; word 767 is"},
        {"unwritten_word", "output", "word 767 was never written"},
        {"local_array", "placement", "256 bytes of local memory, expected 0"},
        {"hoisted_loads", "code", "0 LDS"},
        {"not_from_dram", "physics", "of the dram peak"},
        {"early_clock", "physics", "the cycles counted"}}) {
    const CaseRecord record = find(result, std::string("planted/fault:") + fault);
    EXPECT_EQ(record.status, Status::failed) << fault;
    EXPECT_EQ(failed_proofs(record.proofs), proof) << fault;
    EXPECT_THAT(record.reason.value_or(""), HasSubstr(reason));
  }
  EXPECT_THAT(find(result, "planted/fault:trap").reason.value_or(""), HasSubstr("cudaError"));
  EXPECT_EQ(failed_proofs(find(result, "planted/healthy:throughput").proofs), "");
  EXPECT_EQ(failed_proofs(find(result, "planted/healthy:latency").proofs), "");
  EXPECT_EQ(find(result, "planted/healthy:uneven_latency").proofs.physics, Verdict::passed);
  EXPECT_TRUE(result.complete);
}

TEST_F(OnGpu, ACaseThatDoesNotFitIsSkippedWithTheReason) {
  const Result result = measure({kPlanted, "run", "unfit:", "healthy:throughput"}, 0);
  for (const auto& [name, reason] : {std::pair{"planted/unfit:shared", "shared memory per block"},
                                     {"planted/unfit:memory", "Only a GPU with more memory"}}) {
    EXPECT_EQ(find(result, name).status, Status::skipped);
    EXPECT_THAT(find(result, name).reason.value_or(""), HasSubstr(reason));
  }
  EXPECT_EQ(find(result, "planted/healthy:throughput").status, Status::ok);
}

TEST_F(OnGpu, TheHostsCostOfLaunchingStaysOutOfTheTime) {
  const Result result = measure({kPlanted, "run", "healthy:(throughput|slow_host)"}, 0);
  EXPECT_NEAR(*median_time_ns(result.cases.at(1)) / *median_time_ns(result.cases.at(0)), 1, 0.2);
  EXPECT_THAT(measure({kPlanted, "run", "healthy:many_kernels"}, 0).cases.at(0).warnings,
              testing::IsEmpty());
  const Result blocking =
      measure({kPlanted, "run", "healthy:throughput"}, 0, {"CUDA_LAUNCH_BLOCKING=1"});
  EXPECT_THAT(blocking.cases.at(0).warnings, testing::Contains(HasSubstr("launches block")));
}

TEST_F(OnGpu, EveryFamilyPassesAndRecordsItsClock) {
  const Result result = measure({kProgram, "run", "--quick", "--repetitions", "2"}, 0);
  for (const CaseRecord& record : result.cases) {
    if (record.status == Status::skipped || record.proofs.physics == Verdict::not_applicable)
      continue;
    EXPECT_EQ(std::ranges::count(record.rows, "", &Row::aggregate_name), 2) << record.name;
    EXPECT_NEAR(record.rows.at(0).counters.at("sm_clock_hz") / result.device.max_sm_clock_hz, 1,
                0.8);
    EXPECT_EQ(failed_proofs(record.proofs), record.kernel ? "" : "placementcode") << record.name;
  }
}

TEST_F(OnGpu, EveryCaseIsRightAtOtherSizes) {
  for (const CaseRecord& record : measure({kResized, "run", "--repetitions", "1"}, 0).cases) {
    if (record.status == Status::skipped) continue;
    EXPECT_EQ(record.proofs.output, Verdict::passed) << record.name;
  }
}

TEST_F(OnGpu, AFailedProofOfTheSuiteSaysWhoseFaultItIs) {
  // No recording lies beside the planted program, so every GPU is untried to it.
  const Strings command = {kPlanted, "run", "wrong_word", "healthy:throughput"};
  const Result result = measure(command, 1, {"PLANTED_AS_BUILT_IN=1"});
  EXPECT_THAT(said, HasSubstr("a fault of warpgauge's case and not of your GPU"));
  EXPECT_THAT(result.warnings, testing::Contains(HasSubstr("figures stand")));
  EXPECT_THAT(measure(command, 1).warnings, testing::IsEmpty());
}

TEST_F(OnGpu, TheDryRunForetellsTheRun) {
  const Result result = measure({kProgram, "run", "--repetitions", "1"}, 0);
  const Finished dry = warpgauge({"prove", "--gpu", file, "--format", "json"});
  const auto cases = nlohmann::json::parse(dry.out)["gpus"][0]["cases"];
  ASSERT_EQ(cases.size(), result.cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const CaseRecord& record = result.cases[i];
    EXPECT_EQ(cases[i]["status"], std::string(to_string(record.status))) << record.name;
    // A tuned case may have chosen another of its launches, and a carve-out is not part of the dry
    // run.
    const bool tuned = std::ranges::count(record.axes, Axis{"impl", "tuned"}) > 0;
    if (!record.launch || tuned || record.launch->shared_carveout_percent) continue;
    EXPECT_EQ(cases[i]["max_blocks_per_sm"], record.launch->max_blocks_per_sm) << record.name;
  }
}

TEST_F(OnGpu, CountersCatchAWrongPrediction) {
  const Finished finished =
      run({kPlanted, "run", "--counters", "counted:", "healthy:throughput", "-o", file});
  if (finished.err.find("no hardware counters") != std::string::npos) GTEST_SKIP() << finished.err;
  EXPECT_EQ(finished.code, 1);
  const Result result = read_result(file);
  EXPECT_THAT(result.cases.at(0).reason.value_or(""),
              HasSubstr("counters proof: shared_load_wavefronts"));
  EXPECT_EQ(result.cases.at(1).proofs.counters, Verdict::passed);
}

TEST_F(OnGpu, WithoutCuptiTheRunSaysSoOnceAndGoesOn) {
  // The trap makes it take two processes.
  const Finished finished =
      run({kPlanted, "run", "--counters", "trap", "healthy:throughput", "-o", file},
          {"WARPGAUGE_CUPTI=libm.so.6"});
  EXPECT_THAT(finished.err, HasSubstr("no hardware counters"));
  EXPECT_EQ(finished.err.find("no hardware counters"), finished.err.rfind("no hardware counters"));
  const CaseRecord healthy = read_result(file).cases.at(1);
  EXPECT_EQ(healthy.status, Status::ok);
  EXPECT_EQ(healthy.proofs.counters, Verdict::unchecked);
}

TEST_F(OnGpu, ALargeFramesReservationIsGivenBack) {
  const Result result =
      measure({kProgram, "run", "layout/width:4/words:256", "reservation/frame_kib:2"}, 0);
  const auto& seen = result.cases.at(1).observations;
  EXPECT_GT(seen.at("reserved_bytes"), 0);  // so the larger frame before it was released
  EXPECT_EQ(seen.at("returned_bytes"), seen.at("reserved_bytes"));
}

TEST_F(OnGpu, SpeaksGoogleBenchmarksCommandLine) {
  const Finished finished = warpgauge({"--benchmark_filter=^latency/level:l1$",
                                       "--benchmark_repetitions=1", "--benchmark_format=json",
                                       "--benchmark_out_format=json", "--benchmark_out=" + file});
  EXPECT_EQ(finished.out, contents_of(file));
  EXPECT_EQ(parse_result(finished.out).cases.at(0).rows.size(), 1);
  EXPECT_THAT(finished.err, testing::Not(HasSubstr("\r")));  // no progress in a pipe
}

TEST_F(OnGpu, CtrlCKeepsTheFinishedCases) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_EQ(unlockpt(terminal), 0);
  Process process({kProgram, "run", "-o", file}, {}, ptsname(terminal));
  std::string progress;
  for (char c = 0; progress.find("[4/") == std::string::npos && read(terminal, &c, 1) == 1;) {
    progress += c;
  }
  process.signal(SIGINT);
  const Finished finished = process.wait();
  close(terminal);
  EXPECT_EQ(finished.code, 128 + SIGINT);
  EXPECT_THAT(finished.out, HasSubstr("INCOMPLETE"));
  const Result result = read_result(file);
  EXPECT_FALSE(result.complete);
  EXPECT_GE(result.cases.size(), 3);
  EXPECT_THAT(folder.names(), testing::ElementsAre("run.json"));
}

}  // namespace
}  // namespace warpgauge::test
