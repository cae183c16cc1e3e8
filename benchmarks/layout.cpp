#include "kernels/layout.hpp"

#include "catalogue.hpp"
#include "walk.hpp"

namespace warpgauge::benchmarks::layout {
namespace {

namespace kernel = kernels::layout;

// With one lane at work, L1 holds a line for each row of the interleaving that it touches. If rows
// are words, L1 runs out at the same number of words for any width; if elements, at more.
Case chase_elements(const Point& point, const Device& device) {
  const int element_words = point.number("width") / kWordBytes;
  const std::uint32_t nodes = point.number("words") / element_words;
  const std::uint32_t rounds = shortened(device, 509);
  const std::uint64_t hops = std::uint64_t{rounds} * kernel::kHopsPerRound;
  // So few that their lines stay in L2, or a miss in L1 would go on to DRAM.
  const std::uint64_t blocks =
      std::clamp<std::uint64_t>(ring_in_l2(device).nodes / kernel::kFrameWords, 1, device.sm_count);
  const std::uint64_t loads = blocks * (hops + nodes);
  return {
      .launch =
          launch(kernel::chase_elements(element_words), {blocks, 1}, input(blocks, random_data),
                 output(blocks, [=] { return Words{static_cast<std::uint32_t>(hops % nodes)}; }),
                 cycle_counts(blocks), nodes, rounds),
      .work = {blocks * hops, "access"},
      .empty_l1 = true,
      .placement = {.local_bytes = at_least(std::uint64_t{kernel::kFrameWords} * kWordBytes)},
      .code = {.holds = {{with_width("LDL", element_words), kernel::kHopsPerRound}}},
      .predictions = {predict(Counter::local_load_sectors, loads * element_words)},
      .timed_share = 0.6,  // the rest fills the array and warms L1
      .noise = Noise::near_capacity,
  };
}

}  // namespace

std::vector<Experiment> experiments() {
  return {Experiment("layout", "At how many words does one thread's local array fall out of L1?")
              .axis("width", {4, 8, 16})
              .axis("words", {256, 512, 1024, 1536, 2048, 3072, 4096})
              .quick([](const Point& point) { return point.number("words") <= 2048; })
              .revision(3)
              .define(chase_elements)};
}

}  // namespace warpgauge::benchmarks::layout
