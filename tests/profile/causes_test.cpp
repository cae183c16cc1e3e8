// The diagnosis of kernels whose code, counts and times under each experiment are written by hand.
#include <functional>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "profile/diagnose/diagnose.hpp"
#include "profile/kernel_names.hpp"
#include "support/process.hpp"

namespace warpgauge::profile {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

// Of each request. There is one for each warp and pass.
struct Pattern {
  std::uint64_t bytes = 4;
  std::optional<std::uint64_t> stride = 4;
  std::optional<std::uint64_t> reach = 31 * stride.value_or(0);
  Count traffic = 4;  // sectors or wavefronts
  Count ideal = 4;
  Count passes = 1;
  double new_share = 1;  // of its words
};

constexpr Pattern kVector{.bytes = 16, .stride = 16, .traffic = 16, .ideal = 16};
constexpr Pattern kColumn{.stride = 16384, .traffic = 32};
constexpr Pattern kInBanks{.traffic = 1, .ideal = 1};
constexpr Pattern kInOneBank{.stride = 128, .traffic = 32, .ideal = 1};

class Diagnosing : public testing::Test, public Lab {
 protected:
  using Lines = std::set<int>;

  static const Costs& costs() {
    static const Costs kCosts =
        Costs::from(read_result(WARPGAUGE_SOURCE_FOLDER "/results/h100.json"));
    return kCosts;
  }

  // Each instruction is on a line of its own, and the first is line 1.
  void add(const std::string& instruction) {
    listing_ += fmt::format("//## File \"{}\", line {}\n/*{:04x}*/ {} ;\n", file, lines_ + 1,
                            16 * lines_, instruction);
    ++lines_;
  }

  void add(const std::string& instruction, Space space, Op op, const Pattern& pattern) {
    const Count requests =
        pattern.passes * timing.shape.blocks() * timing.shape.threads() / kWarpSize;
    SiteSlot site{.key = static_cast<Count>(16 * lines_ + 1 + kOps * static_cast<int>(space) +
                                            static_cast<int>(op)),
                  .stride = pattern.stride ? *pattern.stride + 1 : 0,
                  .reach = pattern.reach > 0 ? *pattern.reach + 1 : 0,
                  .access_bytes = pattern.bytes};
    site.counts[kRequests] = site.counts[kAtUsualStride] = site.counts[kAtUsualReach] = requests;
    site.counts[kLanes] = requests * kWarpSize;
    site.counts[space == Space::shared ? kWavefronts : kSectors] = requests * pattern.traffic;
    site.counts[space == Space::shared ? kIdealWavefronts : kIdealSectors] =
        requests * pattern.ideal;
    if (space == Space::global) {
      site.counts[kNewWords] =
          static_cast<Count>(pattern.new_share * static_cast<double>(requests * 8 * pattern.bytes));
    }
    trace.sites.push_back(site);
    add(instruction);
  }

  void load(const Pattern& pattern) {
    add("LDG.E R0, desc[UR4][R2.64]", Space::global, Op::load, pattern);
  }
  void store(const Pattern& pattern) {
    add("STG.E desc[UR4][R4.64], R0", Space::global, Op::store, pattern);
  }

  // `microseconds` is the time with the accesses of those lines altered.
  const Kernel& run(const std::function<double(const Lines&)>& microseconds) {
    microseconds_ = microseconds;
    std::istringstream text(
        fmt::format("code for sm_90\nFunction : k\n{}/*{:04x}*/ EXIT ;\n", listing_, 16 * lines_));
    code_.emplace(sass::parse_sass(text).at(0), facts, true);
    timing.kernel.time_ns = 1000 * microseconds({});
    diagnose(timing,
             {.trace = is_counted ? &trace : nullptr,
              .code = &*code_,
              .costs = &costs(),
              .replay_ns = timing.kernel.time_ns,
              .from_nvidia = from_nvidia,
              .gpu = &costs().device},
             *this);
    return timing.kernel;
  }
  const Kernel& run_saving(double microseconds, const std::map<int, double>& savings) {
    return run([=](const Lines& off) {
      double left = microseconds;
      for (const auto& [line, saving] : savings) left -= off.contains(line) ? saving : 0;
      return left;
    });
  }

  // "kind:line"
  [[nodiscard]] test::Strings found() const {
    test::Strings all;
    for (const Diagnosis& each : timing.kernel.diagnoses.value()) {
      all.push_back(fmt::format("{}:{}", to_string(each.kind), each.place.line.value_or(0)));
    }
    return all;
  }
  [[nodiscard]] const Diagnosis& first() const { return timing.kernel.diagnoses.value().at(0); }
  void start_again() {
    listing_.clear();
    lines_ = 0;
    trace.sites.clear();
  }

 public:
  std::optional<Timed> time_with(const std::string& /*name*/, const Changes& changes) override {
    std::set<std::uint64_t> wanted;
    for (const auto& [address, alteration] : changes) wanted.insert(address);
    Timed timed{0, code_->flow().switch_off(wanted).accesses};
    Lines off;
    for (const std::uint64_t address : timed.changed)
      off.insert(static_cast<int>(address / 16 + 1));
    timed.ns = 1000 * microseconds_(off);
    ++experiments;
    return off.empty() ? std::nullopt : std::optional(timed);
  }
  std::optional<double> time_empty() override { return empty_ns; }
  std::optional<double> time_in_grid(const std::array<int, 3>& grid) override {
    cut_grid = grid;
    return whole_waves_ns;
  }
  std::optional<double> time_at_occupancy(const std::string& /*name*/, int blocks_per_sm) override {
    if (blocks_per_sm == timing.blocks_per_sm) return least_l1_ns.value_or(timing.kernel.time_ns);
    fewer_blocks = blocks_per_sm;
    return half_occupancy_ns;
  }
  [[nodiscard]] bool has_time() const override { return true; }

 protected:
  // A word for each thread is 64 MiB.
  Timing timing{.shape = {"k", {65536, 1, 1}, {256, 1, 1}}, .blocks_per_sm = 8};
  Trace trace{.code_bytes = 4096};
  sass::ElfFunction facts;
  std::string file = "k.cu";
  bool is_counted = true;
  bool from_nvidia = false;
  double empty_ns = 2000;
  std::optional<double> whole_waves_ns;
  std::array<int, 3> cut_grid{};
  std::optional<double> least_l1_ns;
  std::optional<double> half_occupancy_ns;
  int fewer_blocks = 0;
  int experiments = 0;

 private:
  std::string listing_;
  int lines_ = 0;
  std::optional<KernelCode> code_;
  std::function<double(const Lines&)> microseconds_;
};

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

TEST_F(Diagnosing, PricesALoadThatOnlyGivesAnotherFaultItsAddresses) {
  load(kColumn);
  add("LDS R1, [R0]", Space::shared, Op::load, kInOneBank);
  add("STL [R0], R1", Space::local, Op::store, {});
  run_saving(1000, {{1, 400}, {2, 300}, {3, 100}});
  EXPECT_THAT(found(), testing::Contains("uncoalesced:1"));
  for (const Diagnosis& each : timing.kernel.diagnoses.value()) EXPECT_TRUE(each.measured);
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
