#include "kernels/spill.hpp"

#include "catalogue.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks::spill {
namespace {

namespace kernel = kernels::spill;
using kernel::Schedule;
using kernel::Variant;

// Many waves, and whole ones at nearly every occupancy, so that the last does not skew a budget.
constexpr int kBlocksPerSm = 60;
// What a kernel needs for addresses and counters, on top of its live values, at the most.
constexpr int kSpareRegisters = 32;

// Chasing warps must be many and different, or they would queue at the same few L2 sectors.
Words seeds(const Variant& variant) {
  return random_floats(std::size_t{kWarpSize} * (variant.chase ? 509 : 7), 1);
}

const Words& table(const Schedule& schedule) {
  return remembered<random_words>(schedule.table_mask + 1, 2U);
}

std::uint32_t digest(const Variant& variant, float seed, const std::vector<float>& arrivals) {
  std::vector<float> values(variant.live);
  for (int i = 0; i < variant.live; ++i) values[i] = seed * static_cast<float>(i + 1);
  const int last = variant.live - 1;
  for (const float arrival : arrivals) {
    values[0] += arrival;
    for (int i = 0; i <= last; ++i) {
      const float pull = values[i == last ? 0 : i + 1] * kernel::coupling(i);
      for (int k = 0; k < kernel::kUpdatesPerValue; ++k) values[i] += pull;
    }
  }
  std::uint32_t sum = 0;
  for (const float value : values) sum += std::bit_cast<std::uint32_t>(value);
  return sum;
}

Words digests(const Variant& variant, const Schedule& schedule) {
  const Words seed = seeds(variant);
  const Words& next = table(schedule);
  std::vector<float> arrivals(schedule.rounds);
  return tabulate(seed.size(), [&](std::uint64_t thread) {
    if (variant.chase && thread % kWarpSize == 0) {
      std::uint32_t position = seed[thread];
      for (float& arrival : arrivals) {
        for (std::uint32_t hop = 0; hop < schedule.hops; ++hop) {
          position = next[position & schedule.table_mask];
        }
        arrival = static_cast<float>(position % 256);
      }
    }
    return digest(variant, std::bit_cast<float>(seed[thread]), arrivals);
  });
}

// How much spills is the compiler's choice, and is recorded. Only what cannot be otherwise is
// asserted: more values than registers must spill, and a generous budget must not.
void expect_spills(const Variant& variant, Case& spec) {
  spec.placement = {.registers = at_most(variant.budget)};
  // ptxas also chooses how much shared memory it takes for spills. On Ampere and Ada it leaves out
  // the driver's 1 KiB per block, and so loses a block.
  if (!variant.to_shared) {
    spec.placement.resident_blocks = at_least(kernel::blocks_per_sm(variant.budget));
  }
  if (variant.live + kSpareRegisters <= variant.budget) {
    spec.code.lacks = {"LDL", "STL", "LDS", "STS"};
    return;
  }
  const int excess = std::max(0, variant.live - variant.budget);
  const Range spilled = at_least(std::uint64_t{kWordBytes} * excess);
  spec.placement.local_bytes = variant.to_shared ? kAny : spilled;
  if (variant.to_shared) spec.placement.shared_bytes = spilled;
  if (excess > 0) {
    spec.code.holds.push_back({variant.to_shared ? "LDS" : "LDL"});
    spec.code.holds.push_back({variant.to_shared ? "STS" : "STL"});
  }
}

Case keep_live(const Point& point, const Device& device) {
  const Variant variant{.chase = point.is("workload", "chase"),
                        .live = point.number("live"),
                        .budget = point.number("budget"),
                        .to_shared = point.is("to", "shared")};
  require(!variant.to_shared || kernel::can_spill_to_shared(),
          "spilling to shared memory needs a build with CUDA 13");
  require_resident_threads(device, kernel::blocks_per_sm(variant.budget) * kernel::kThreads);

  const auto table_words = std::bit_floor(device.l2_bytes / 8) / kWordBytes;
  const Schedule schedule = variant.chase
                                ? Schedule{2, kernel::kHopsPerStep * shortened(device, 16),
                                           static_cast<std::uint32_t>(table_words - 1)}
                                : Schedule{shortened(device, 64), 0, 0};
  const std::uint64_t blocks = std::uint64_t{shortened(device, kBlocksPerSm)} * device.sm_count;
  const std::uint64_t threads = blocks * kernel::kThreads;
  const std::uint64_t updates = threads * schedule.rounds * variant.live * kernel::kUpdatesPerValue;
  const std::uint64_t hops = threads * schedule.rounds * schedule.hops;
  Case spec{
      .launch = launch(kernel::keep_live(variant), {blocks, kernel::kThreads},
                       input(threads, [=] { return seeds(variant); }),
                       input(schedule.table_mask + 1, [=] { return table(schedule); }),
                       output(threads, [=] { return digests(variant, schedule); }), schedule),
      .work = variant.chase ? Work{hops, "hop"} : Work{updates, "update"},
      .demands = {{Level::issue, updates + hops}},
      .code = {.holds = {{"FFMA", variant.live * kernel::kUpdatesPerValue}}},
  };
  if (variant.chase) spec.code.holds.push_back({"LDG", kernel::kHopsPerStep});
  expect_spills(variant, spec);
  return spec;
}

Experiment budgets(const char* workload, const char* purpose, int live,
                   std::initializer_list<int> registers) {
  return Experiment("spill", purpose)
      .axis("workload", {workload})
      .axis("live", {live})
      .axis("to", {"local", "shared"})
      .axis("budget", registers)
      .quick([](const Point& point) {
        return point.number("live") == 72 && point.number("budget") % 64 == 0;
      })
      .define(keep_live);
}

}  // namespace

std::vector<Experiment> experiments() {
  std::vector<Experiment> all;
  for (const auto& [workload, purpose] :
       {std::pair{"compute", "What do spills cost a loop that is bound by arithmetic?"},
        std::pair{"chase", "Do more warps repay their spills in a loop that waits for loads?"}}) {
    all.push_back(budgets(workload, purpose, 72, {128, 80, 64, 48, 40, 32}));
    all.push_back(budgets(workload, purpose, 120, {255, 128, 80, 64}));
  }
  return all;
}

}  // namespace warpgauge::benchmarks::spill
