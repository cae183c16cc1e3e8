// Counted faults: which are named, in what order, at what price and in what words.
#include "profile/diagnosing.hpp"
#include "profile/kernel_names.hpp"

namespace warpgauge::profile {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

TEST_F(Diagnosing, PricesAFaultByItsExperimentButNotBelowTheAttainableTime) {
  load({});
  store(kColumn);
  const Kernel& kernel = run_saving(300, {{2, 200}});
  EXPECT_THAT(found(), ElementsAre("uncoalesced:2"));
  EXPECT_EQ(first().summary, "uncoalesced store: 32 sectors a request, 4 would do");
  EXPECT_THAT(first().advice, HasSubstr("write 16 KiB apart. Stage the tile"));
  EXPECT_TRUE(first().measured);
  // An eighth of its sectors would remain.
  EXPECT_EQ(first().saving_ns, 175'000);
  EXPECT_EQ(kernel.predicted_ns, 125'000);
  run_saving(300, {{2, 295}});
  EXPECT_EQ(kernel.predicted_ns, kernel.attainable_ns);
  EXPECT_THAT(kernel.attainable_ns, Optional(DoubleNear(46'000, 5000)));
}

TEST_F(Diagnosing, WasteThatCostsNoTimeGetsNoAdvice) {
  load({});
  store(kColumn);
  EXPECT_THAT(run_saving(300, {{2, 5}}).remark, Optional(HasSubstr("No fault was found")));
  EXPECT_THAT(found(), ElementsAre());
}

TEST_F(Diagnosing, FaultsThatHideEachOtherAreBothFoundAndNotAddedUp) {
  load(kColumn);
  add("LDS R1, [R6]", Space::shared, Op::load, kInOneBank);
  const Kernel& kernel = run([](const Lines& off) {
    return !off.contains(1) ? 400 : !off.contains(2) ? 390 : 100;
  });
  EXPECT_THAT(found(), testing::UnorderedElementsAre("uncoalesced:1", "bank_conflict:2"));
  EXPECT_EQ(kernel.predicted_ns, 101'250);
}

TEST_F(Diagnosing, TwoFaultsThatMatterOnlyTogetherAreBothNamed) {
  load(kColumn);
  add("LDS R1, [R6]", Space::shared, Op::load, kInOneBank);
  run_saving(1000, {{1, 120}, {2, 60}});
  EXPECT_THAT(found(), ElementsAre("uncoalesced:1", "bank_conflict:2"));
}

TEST_F(Diagnosing, GivesTheThreeLargestCausesInOrder) {
  load(kColumn);
  add("LDS R1, [R6]", Space::shared, Op::load, kInOneBank);
  add("STL [R7], R1", Space::local, Op::store, {});
  add("LDC R8, c[0x3][R9]");
  run_saving(1000, {{1, 100}, {2, 400}, {3, 150}, {4, 250}});
  EXPECT_THAT(found(), ElementsAre("bank_conflict:2", "divergent_constant:4", "local_memory:3"));
}

TEST_F(Diagnosing, ASmallLaunchHidesNoCountedFault) {
  timing.shape.grid = {32, 1, 1};
  load({.stride = 3072, .traffic = 32, .passes = 768});
  run_saving(578, {{1, 500}});
  EXPECT_THAT(found(), ElementsAre("uncoalesced:1", "small_launch:0"));
  EXPECT_FALSE(timing.kernel.diagnoses->back().measured);
}

TEST_F(Diagnosing, AFaultThatSteersTheKernelIsGivenWithoutAPrice) {
  timing.shape.grid = {32, 1, 1};
  load({.stride = 3072, .traffic = 32, .passes = 768});
  add("ISETP.NE.AND P0, PT, R0, RZ, PT");
  add("@P0 BRA 0x0");
  const Kernel& kernel = run_saving(578, {{1, 500}});
  EXPECT_THAT(found(), ElementsAre("uncoalesced:1", "small_launch:0"));
  EXPECT_EQ(first().saving_ns, std::nullopt);
  EXPECT_FALSE(first().measured);
  EXPECT_EQ(kernel.predicted_ns, std::nullopt);
}

TEST_F(Diagnosing, MemoryIsCalledNoLimitOnlyIfAnExperimentShowedIt) {
  load(kVector);
  const auto is_called_so = [&] {
    return run_saving(900, {}).remark == "Memory is not the limit.";
  };
  EXPECT_TRUE(is_called_so());
  empty_ns = 900'000;  // no alteration took effect
  EXPECT_FALSE(is_called_so());
  empty_ns = 2000;
  add("ISETP.NE.AND P0, PT, R0, RZ, PT");
  add("@P0 BRA 0x0");
  store(kVector);
  EXPECT_FALSE(is_called_so());
}

TEST_F(Diagnosing, TellsARunningSumFromAnUncoalescedStore) {
  store({.stride = 32, .traffic = 32, .passes = 64, .new_share = 1.0 / 64});
  run_saving(2000, {{1, 1800}});
  EXPECT_THAT(found(), ElementsAre("no_reuse:1"));
  EXPECT_EQ(first().summary, "no reuse: each byte is written 64 times");
}

TEST_F(Diagnosing, FindsContendedAtomicsAndRereadTiles) {
  add("REDG.E.ADD.STRONG.GPU desc[UR4][R4.64], R1", Space::global, Op::atomic,
      {.new_share = 1.0 / 1024});
  run_saving(3000, {{1, 2900}});
  EXPECT_EQ(first().summary, "contended atomics: 1024 updates of each address");
  start_again();
  load({.passes = 64, .new_share = 1.0 / 64});
  run_saving(3000, {{1, 2000}});
  EXPECT_EQ(first().summary, "no reuse: each byte is read 64 times");
  start_again();
  add("STS [R6], R1", Space::shared, Op::store, kInBanks);
  add("LDS R1, [R6]", Space::shared, Op::load, {.traffic = 1, .ideal = 1, .passes = 32});
  // A quarter of the loads would remain.
  EXPECT_EQ(run_saving(3000, {{2, 2000}}).predicted_ns, 1'500'000);
  EXPECT_THAT(found(), ElementsAre("no_reuse:2"));
}

TEST_F(Diagnosing, PricesALoadThatOnlyGivesAnotherFaultItsAddresses) {
  load(kColumn);
  add("LDS R1, [R0]", Space::shared, Op::load, kInOneBank);
  add("STL [R0], R1", Space::local, Op::store, {});
  run_saving(1000, {{1, 400}, {2, 300}, {3, 100}});
  EXPECT_THAT(found(), testing::Contains("uncoalesced:1"));
  for (const Diagnosis& each : timing.kernel.diagnoses.value()) EXPECT_TRUE(each.measured);
}

TEST_F(Diagnosing, AdviceFitsThePattern) {
  const auto advice_for = [&](Space space, const Pattern& pattern) {
    start_again();
    add(space == Space::shared ? "LDS R1, [R6]" : "LDG.E R0, desc[UR4][R2.64]", space, Op::load,
        pattern);
    run_saving(900, {{1, 700}});
    return first().advice;
  };
  EXPECT_THAT(advice_for(Space::global, {.stride = {}, .traffic = 30}),
              HasSubstr("Sort the indices"));
  EXPECT_THAT(advice_for(Space::global, {.reach = 15 * 4096 + 4, .traffic = 16}),
              HasSubstr("rows longer"));
  // Rows of ten threads.
  EXPECT_THAT(advice_for(Space::global, {.reach = 0, .traffic = 8}), HasSubstr("rows longer"));
  EXPECT_THAT(advice_for(Space::global, {.stride = 12, .traffic = 12}), HasSubstr("each field"));
  EXPECT_THAT(advice_for(Space::shared, {.bytes = 8, .stride = 256, .traffic = 32, .ideal = 2}),
              HasSubstr("An element has 8 bytes. Pad each row by one element"));
  // A tile that is padded already, whose conflicts are between its rows.
  EXPECT_THAT(
      advice_for(Space::shared, {.stride = 132, .reach = 7 * 132 + 12, .traffic = 4, .ideal = 1}),
      HasSubstr("Swizzle"));
  EXPECT_THAT(advice_for(Space::shared, {.stride = 8, .traffic = 2, .ideal = 1}),
              HasSubstr("neighbouring elements"));
  timing.kernel.library = profile::library_of("at::native::copy", "");
  EXPECT_THAT(advice_for(Space::global, kColumn), HasSubstr("PyTorch's own kernel"));
}

TEST_F(Diagnosing, TellsSpillsFromArrays) {
  add("STL [R7], R1", Space::local, Op::store, {.passes = 8});
  run_saving(900, {{1, 700}});
  EXPECT_EQ(first().summary, "array in local memory: 8 accesses a thread");
  facts.spill_addresses = {0};
  EXPECT_EQ(run_saving(900, {{1, 700}}).sites->at(0).local_use, LocalUse::spill);
  EXPECT_THAT(first().summary, HasSubstr("register spills"));
}

TEST_F(Diagnosing, QuotesTheLineAndSpeaksTritonsLanguage) {
  const test::Folder folder;
  file = folder.write("k.py", "i = 0\n    x = tl.load(p)\n");
  add("MOV R9, RZ");
  load(kColumn);
  run_saving(900, {{2, 700}});
  EXPECT_EQ(first().source, "x = tl.load(p)");
  EXPECT_THAT(first().advice, HasSubstr("Make the block contiguous"));
}

TEST_F(Diagnosing, WithoutCountsStillFindsWhatTheCodeShows) {
  is_counted = false;
  load(kColumn);
  add("STL [R7], R1", Space::local, Op::store, {});
  EXPECT_FALSE(run_saving(900, {{1, 100}, {2, 600}}).sites.has_value());
  EXPECT_THAT(found(), ElementsAre("local_memory:2"));
}

TEST_F(Diagnosing, UncountedAccessesLeaveNoAttainableTime) {
  load({});
  add("UTMALDG.2D [UR8], [UR6]");
  const Kernel& kernel = run_saving(900, {});
  EXPECT_EQ(kernel.attainable_ns, std::nullopt);
  EXPECT_EQ(kernel.remark, "Its accesses through UTMALDG cannot be counted.");
}

TEST_F(Diagnosing, NvidiasKernelsAreCountedButNeverAltered) {
  from_nvidia = true;
  load(kColumn);
  EXPECT_EQ(run_saving(900, {{1, 700}}).bytes_read, 64 << 20);
  EXPECT_EQ(experiments, 0);
  EXPECT_THAT(found(), ElementsAre());
}

}  // namespace
}  // namespace warpgauge::profile
