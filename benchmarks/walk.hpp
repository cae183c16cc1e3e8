// The case behind every chase through a computed ring.
#pragma once

#include "kernels/rings.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks {

// A loop's counter, comparison and branch, and a few to spare; none is part of the chain.
inline constexpr int kLoopInstructions = 6;

// Each warp of `shape` is a chain. In a `wide` ring all its lanes take part, and else one.
inline Case walk_ring(kernels::rings::Chase chaser, Shape shape, kernels::rings::Walk walk,
                      bool wide = false) {
  namespace kernel = kernels::rings;
  const kernel::Layout layout = walk.layout;
  const std::uint64_t lanes = wide ? kWarpSize : 1;
  const std::uint64_t chains = shape.blocks * ((shape.threads + kWarpSize - 1) / kWarpSize);
  const std::uint64_t hops = std::uint64_t{walk.rounds} * kernel::kHopsPerRound;
  const Buffer memory = scratch(std::uint64_t{layout.nodes} * layout.stride_bytes / kWordBytes);
  const Buffer ends = output(chains * lanes, [=] {
    return tabulate(chains * lanes, [&](std::uint64_t i) {
      const std::uint64_t step = layout.first_step(i / lanes, chains) + walk.warm_hops + hops;
      return (layout.offset(step) + i % lanes * kernel::kLaneBytes) / kernel::kPointerBytes;
    });
  });
  const Shape linkers{layout.nodes * lanes / kernel::kLinkThreads + 1, kernel::kLinkThreads};
  return {.setup = {launch(wide ? kernel::link_wide() : kernel::link(), linkers, memory, layout)},
          .launch = launch(chaser, shape, memory, ends, cycle_counts(chains), walk),
          .work = {chains * hops, "access"}};
}

// So many rounds take no chain as far as where the next began.
inline std::uint32_t rounds_per_lap(const kernels::rings::Layout& layout, std::uint64_t chains) {
  return static_cast<std::uint32_t>(layout.nodes / chains / kernels::rings::kHopsPerRound);
}

}  // namespace warpgauge::benchmarks
