// Kernels that waste nothing, but that a rewrite or another launch would make faster.
#include "profile/diagnosing.hpp"

namespace warpgauge::profile {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

TEST_F(Diagnosing, ASecondPassIsACauseOnlyIfABlocksDataFitsOnTheChip) {
  const auto found_with = [&](Count passes) {
    start_again();
    timing.shape.grid = {1056, 1, 1};
    Pattern pass = kVector;
    pass.passes = passes;
    load(pass);
    pass.new_share = 0;
    load(pass);
    run_saving(400, {{2, 150}});
    return found();
  };
  EXPECT_THAT(found_with(8), ElementsAre("no_reuse:2"));
  EXPECT_THAT(found_with(64), ElementsAre());
}

TEST_F(Diagnosing, WaitingIsACauseOnlyWithFewBytesInFlight) {
  load({});
  run_saving(60, {{1, 50}});
  EXPECT_EQ(first().summary, "too few bytes in flight: 4 bytes a thread, 64 warps an SM");
  start_again();
  load(kVector);
  run_saving(120, {{1, 100}});
  EXPECT_THAT(found(), ElementsAre());
}

TEST_F(Diagnosing, WaitingIsPricedByWhatFewerBlocksAtATimeCost) {
  timing.shape.grid[0] = 132 * 480;
  load({});
  // 160 us are spent waiting, and four loads at a time leave a quarter of that.
  half_occupancy_ns = 360'000;
  EXPECT_THAT(run_saving(200, {{1, 30}}).predicted_ns, Optional(DoubleNear(80'000, 1)));
  EXPECT_THAT(found(), ElementsAre("too_few_bytes_in_flight:1"));
  EXPECT_EQ(fewer_blocks, 4);
  // The same 160 us, where two blocks take the place of three.
  timing.blocks_per_sm = 3;
  half_occupancy_ns = 280'000;
  EXPECT_THAT(run_saving(200, {{1, 30}}).predicted_ns, Optional(DoubleNear(80'000, 1)));
  EXPECT_EQ(fewer_blocks, 2);
  // What the loss of L1 costs is no waiting.
  least_l1_ns = 275'000;
  run_saving(200, {{1, 150}});
  EXPECT_THAT(found(), ElementsAre());
}

TEST_F(Diagnosing, LoadsThatSteerAreBlamedOnlyIfTheKernelMostlyWaits) {
  load({});
  add("ISETP.NE.AND P0, PT, R0, RZ, PT");
  add("@P0 BRA 0x0");
  half_occupancy_ns = 360'000;
  run_saving(200, {});
  EXPECT_THAT(found(), ElementsAre("too_few_bytes_in_flight:1"));
  half_occupancy_ns = 280'000;
  run_saving(200, {});
  EXPECT_THAT(found(), ElementsAre());
}

TEST_F(Diagnosing, BesideAnotherFaultWaitingIsPricedOnlyBySwitchingOff) {
  load({});
  add("LDS R1, [R6]", Space::shared, Op::load, kInOneBank);
  half_occupancy_ns = 700'000;
  EXPECT_EQ(run_saving(400, {{1, 60}, {2, 100}}).predicted_ns, 240'000);
  EXPECT_THAT(found(), ElementsAre("bank_conflict:2", "too_few_bytes_in_flight:1"));
}

TEST_F(Diagnosing, MemoryIsNotClearedWhereWiderAccessesWouldHelp) {
  load({});
  half_occupancy_ns = 360'000;
  EXPECT_THAT(run_saving(200, {{1, 5}}).remark, Optional(HasSubstr("more work for each thread")));
  half_occupancy_ns = 205'000;
  EXPECT_EQ(run_saving(200, {{1, 5}}).remark, "Memory is not the limit.");
}

TEST_F(Diagnosing, MemoryIsNotClearedWhereATileWouldSaveLoads) {
  load({.passes = 64, .new_share = 1.0 / 64});
  EXPECT_THAT(run_saving(3000, {{1, 50}}).remark, Optional(HasSubstr("No fault was found")));
}

TEST_F(Diagnosing, NoRewriteIsAdvisedNearTheAttainableTime) {
  load({});
  store({});
  half_occupancy_ns = 100'000;
  const double attainable_us = run_saving(900, {}).attainable_ns.value() / 1000;
  run_saving(1.2 * attainable_us, {{1, 30}});
  EXPECT_THAT(found(), ElementsAre());
  EXPECT_THAT(run_saving(1.2 * attainable_us, {}).remark, Optional(HasSubstr("No fault")));
  run_saving(1.3 * attainable_us, {{1, 30}});
  EXPECT_THAT(found(), ElementsAre("too_few_bytes_in_flight:1"));
}

TEST_F(Diagnosing, ARegisterTileAlsoSavesOnFillingTheBlocksTile) {
  load({.passes = 16, .new_share = 1.0 / 16});
  add("STS [R6], R0", Space::shared, Op::store, {.traffic = 1, .ideal = 1, .passes = 16});
  add("LDS R1, [R6]", Space::shared, Op::load, {.traffic = 1, .ideal = 1, .passes = 512});
  EXPECT_EQ(run_saving(3000, {{1, 300}, {2, 100}, {3, 1600}}).predicted_ns, 1'500'000);
  EXPECT_THAT(found(), ElementsAre("no_reuse:3"));
}

TEST_F(Diagnosing, ASmallLaunchThatLeadsIsPricedAlone) {
  timing.shape.grid = {12, 1, 1};
  load({.stride = 3072, .traffic = 32, .passes = 768});
  run_saving(1102, {{1, 240}});
  EXPECT_THAT(found(), ElementsAre("small_launch:0", "uncoalesced:1"));
  EXPECT_THAT(first().saving_ns, Optional(DoubleNear(1'000'000, 1)));
}

TEST_F(Diagnosing, FindsBlocksThatTakeLongerToStartThanToRun) {
  load({.bytes = 1, .stride = 1, .traffic = 1, .ideal = 1});
  empty_ns = 40'000;
  run_saving(44, {{1, 3}});
  EXPECT_THAT(found(), ElementsAre("too_many_blocks:0"));
  timing.kernel = {};
  is_counted = false;  // so it may as well be the bytes that take the time
  run_saving(44, {{1, 3}});
  EXPECT_THAT(found(), ElementsAre());
}

TEST_F(Diagnosing, TimesALaunchWithoutItsLastWave) {
  timing.shape.grid = {33, 33, 1};
  store({});
  whole_waves_ns = 100'000;
  const Kernel& kernel = run_saving(150, {});
  EXPECT_THAT(cut_grid, ElementsAre(33, 32, 1));
  EXPECT_THAT(found(), ElementsAre("partial_wave:0"));
  EXPECT_THAT(kernel.predicted_ns, Optional(DoubleNear(100'000.0 * 33 / 32, 1)));
}

}  // namespace
}  // namespace warpgauge::profile
