#include "kernels/blocking.hpp"

#include <cmath>

#include "catalogue.hpp"
#include "walk.hpp"

namespace warpgauge::benchmarks::blocking {
namespace {

namespace kernel = kernels::blocking;
using kernel::Load;
using kernels::rings::Layout;

// The line where each block's chain is after so many hops.
Words lines_after(const Layout& ring, std::uint64_t blocks, std::uint32_t hops) {
  return tabulate(blocks, [&](std::uint64_t block) {
    return ring.offset(ring.first_step(block, blocks) + hops) / kLineBytes;
  });
}

// Of each lane's chain of multiply-adds.
Words chain_ends(std::uint32_t length, float shift) {
  return tabulate(kWarpSize, [&](std::uint32_t lane) {
    auto x = static_cast<float>(1 + lane);
    for (std::uint32_t i = 0; i < length; ++i) x = std::fma(x, kernel::kScale, shift);
    return std::bit_cast<std::uint32_t>(x);
  });
}

Words results(const Layout& ring, kernel::Round round, kernel::Schedule schedule,
              const Shape& shape) {
  const Words ends =
      lines_after(ring, shape.blocks, round.load == Load::none ? 0 : schedule.rounds);
  const Words& worked = remembered<chain_ends>(schedule.rounds * round.work, schedule.shift);
  return tabulate(shape.blocks * shape.threads, [&](std::uint64_t thread) {
    return worked[thread % shape.threads % kWarpSize] + ends[thread / shape.threads];
  });
}

// Each value of `load` has its own kernel, and their chains of multiply-adds differ in speed by a
// few percent. So a difference that grows with `work` does not come from the load.
Case overlap(const Point& point, const Device& device, bool barrier) {
  const kernel::Round round{
      choice<Load>(point, "load",
                   {{"none", Load::none}, {"pending", Load::pending}, {"used", Load::used}}),
      barrier, static_cast<std::uint32_t>(point.number("work"))};
  const Shape shape{static_cast<std::uint64_t>(device.sm_count),
                    barrier ? point.number("threads") : 1};
  const Layout ring = ring_in_l2(device);
  const kernel::Schedule schedule{
      shortened(device, round.load == Load::none && round.work == 0 ? 16384 : 1021), round.work};
  const Buffer lines = memory_for(ring);
  Case spec{
      .setup = {link_ring(lines, ring)},
      .launch =
          launch(kernel::overlap(round), shape,
                 input(shape.blocks, [=] { return lines_after(ring, shape.blocks, 0); }), lines,
                 output(shape.blocks * shape.threads,
                        [=] { return results(ring, round, schedule, shape); }),
                 cycle_counts(shape.blocks), schedule),
      .work = {shape.blocks * schedule.rounds, "round"},
  };
  if (round.load == Load::none) {
    spec.code.lacks = {"LDG"};
  } else {
    spec.code.in_order.push_back({"LDG.64.STRONG"});
  }
  if (barrier) spec.code.in_order.push_back({"BAR"});
  if (round.work > 0) spec.code.in_order.push_back({"FFMA", kernel::kWorkStep});
  return spec;
}

Case store_lines(const Point& point, const Device& device) {
  using kernel::Step;
  const Step step = choice<Step>(
      point, "step",
      {{"store", Step::store}, {"store_and_fence", Step::store_and_fence}, {"fence", Step::fence}});
  const std::uint64_t blocks = device.sm_count;
  const std::uint32_t rounds = shortened(device, step == Step::store ? 2048 : 64);
  constexpr std::uint64_t kLineWords = kLineBytes / kWordBytes;
  constexpr std::uint64_t kBlockWords = kLineWords * kernel::kStoresPerRound;
  const Buffer lines = output(blocks * kBlockWords, [=, seeds = random_data()] {
    return tabulate(blocks * kBlockWords, [&](std::uint64_t i) {
      return i % kLineWords == 0 ? seeds[i / kBlockWords % kPeriod] + rounds - 1 : kPoison;
    });
  });
  Case spec{.launch = launch(kernel::store_lines(step), {blocks, 1}, input(blocks, random_data),
                             lines, cycle_counts(blocks), rounds),
            .work = {blocks * rounds * kernel::kStoresPerRound, "step"}};
  for (int k = 0; k < kernel::kStoresPerRound; ++k) {
    if (step != Step::fence) spec.code.in_order.push_back({"STG"});
    if (step != Step::store) spec.code.in_order.push_back({"MEMBAR"});
  }
  if (step != Step::store_and_fence) spec.code.lacks = {step == Step::store ? "MEMBAR" : "STG"};
  return spec;
}

bool does_something(const Point& point) {
  return !point.is("load", "none") || point.number("work") > 0;
}

}  // namespace

std::vector<Experiment> experiments() {
  return {
      Experiment("blocking", "Does a load stall its thread when issued, or when first used?")
          .axis("load", {"none", "pending", "used"})
          .axis("work", {0, 16, 32, 64, 128, 256})
          .where(does_something)
          .quick([](const Point& point) { return point.number("work") % 64 == 0; })
          .define([](const Point& point, const Device& device) {
            return overlap(point, device, false);
          }),
      Experiment("blocking",
                 "Does a store stall its thread? A fence shows how long it really takes.")
          .axis("step", {"store", "store_and_fence", "fence"})
          .define(store_lines),
      Experiment("barrier", "What does __syncthreads cost, and does it wait for a load in flight?")
          .axis("work", {0, 128})
          .axis("load", {"none", "pending", "used"})
          .where([](const Point& point) {
            return point.is("load", "none") || point.number("work") > 0;
          })
          .axis("threads", {32, 64, 128, 256, 512, 1024})
          .quick([](const Point& point) { return point.number("threads") == 128; })
          .define([](const Point& point, const Device& device) {
            return overlap(point, device, true);
          })};
}

}  // namespace warpgauge::benchmarks::blocking
