#include "benchmarks/catalogue.hpp"

#include <gmock/gmock.h>

#include "kernels/rings.hpp"
#include "measure/workspace.hpp"
#include "warpgauge/hardware.hpp"

namespace warpgauge::test {
namespace {

// Published figures of a T4, but for the memory that is free.
Device small_gpu(std::uint64_t free_bytes) {
  return {.code_arch = 75,
          .sm_count = 40,
          .max_threads_per_sm = max_threads_per_sm(75),
          .shared_bytes_per_sm = 64 << 10,
          .l2_bytes = 4 << 20,
          .free_memory_bytes = free_bytes};
}

// Why each case is skipped; empty for those that are not.
std::map<std::string, std::string> skips_on(const Device& device) {
  std::map<std::string, std::string> reasons;
  for (const Entry& entry : benchmarks::suite().entries) {
    try {
      const Case spec = entry.define(device);
      EXPECT_LE(measure::footprint_bytes(spec), device.free_memory_bytes) << entry.name;
      EXPECT_GT(spec.work.count, 0) << entry.name;
      reasons[entry.name] = "";
    } catch (const Unsupported& reason) {
      reasons[entry.name] = reason.what();
    }
  }
  return reasons;
}

TEST(Catalogue, FitsASmallOldGpuOrSaysWhyNot) {
  const auto reasons = skips_on(small_gpu(500 << 20));
  EXPECT_EQ(reasons.at("dram/op:triad/impl:tuned"), "");
  EXPECT_THAT(reasons.at("prefetch/rung:tma/stages:2/work:32/blocks_per_sm:1"),
              testing::HasSubstr("TMA needs sm_90"));
  EXPECT_EQ(reasons.at("prefetch/rung:plain/work:32/blocks_per_sm:8"),
            "needs 2048 threads per SM; the limit is 1024");
}

TEST(Catalogue, WillNotPassOffL2AsDram) {
  Device device = small_gpu(500 << 20);
  device.l2_bytes = 96 << 20;
  EXPECT_THAT(skips_on(device).at("dram/op:read/impl:tuned"), testing::HasSubstr("beyond L2"));
}

// Else a chase that made no hop would pass its output proof.
TEST(Catalogue, NoChaseOfOneThreadGoesWholeLaps) {
  const Device device = small_gpu(std::uint64_t{80} << 30);
  int checked = 0;
  for (const Entry& entry : benchmarks::suite().entries) {
    const std::string_view family = family_of(entry.name);
    if (family != "carveout" && family != "granule" && family != "tlb" &&
        !entry.name.starts_with("curve/op:latency"))
      continue;
    const Case spec = entry.define(device);
    if (spec.launch.shape.threads > kWarpSize) continue;
    kernels::rings::Walk walk{};
    std::memcpy(&walk, std::get<std::vector<std::byte>>(spec.launch.arguments.back()).data(),
                sizeof walk);
    EXPECT_NE(spec.work.count % walk.layout.nodes, 0) << entry.name;
    ++checked;
  }
  EXPECT_GT(checked, 50);
}

// Names are a promise, and a recording is stale once a revision moves.
TEST(Catalogue, IsWhatTheRecordingsHold) {
  std::map<std::string, int> revisions;
  for (const Entry& entry : benchmarks::suite().entries) revisions[entry.name] = entry.revision;
  for (const char* file : {"/results/h100.json", "/results/h200.json"}) {
    std::map<std::string, int> recorded;
    for (const CaseRecord& record :
         read_result(WARPGAUGE_SOURCE_FOLDER + std::string(file)).cases) {
      recorded[record.name] = record.revision;
    }
    EXPECT_THAT(recorded, testing::ContainerEq(revisions)) << file;
  }
}

}  // namespace
}  // namespace warpgauge::test
