// Rings of pointers in global memory, and the case behind every chase through one.
#pragma once

#include "kernels/rings.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks {

// A loop's counter, comparison and branch, and a few to spare; none is part of the chain.
inline constexpr int kLoopInstructions = 6;

inline Buffer memory_for(const kernels::rings::Layout& layout) {
  return scratch(std::uint64_t{layout.nodes} * layout.stride_bytes / kWordBytes);
}

inline Launch link_ring(const Buffer& memory, const kernels::rings::Layout& layout,
                        bool wide = false) {
  namespace kernel = kernels::rings;
  const std::uint64_t threads = std::uint64_t{layout.nodes} * (wide ? kWarpSize : 1);
  return launch(wide ? kernel::link_wide() : kernel::link(),
                {threads / kernel::kLinkThreads + 1, kernel::kLinkThreads}, memory, layout);
}

inline CodeExpectation only_hops(const std::string& opcode) {
  return {.holds = {{opcode, kernels::rings::kHopsPerRound}},
          .max_instructions = kernels::rings::kHopsPerRound + kLoopInstructions};
}

// The SMs' distances to L2 differ, and their mean does not depend on which SM a single block
// happens to get. They are far too few to queue behind each other.
inline Shape a_thread_per_sm(const Device& device) {
  return {static_cast<std::uint64_t>(device.sm_count), 1};
}

// Each warp of `shape` is a chain. In a `wide` ring all its lanes take part, and else one.
inline Case walk_ring(kernels::rings::Chase chaser, Shape shape, kernels::rings::Walk walk,
                      bool wide = false) {
  namespace kernel = kernels::rings;
  const kernel::Layout layout = walk.layout;
  const std::uint64_t lanes = wide ? kWarpSize : 1;
  const std::uint64_t chains = shape.blocks * ((shape.threads + kWarpSize - 1) / kWarpSize);
  const std::uint64_t hops = std::uint64_t{walk.rounds} * kernel::kHopsPerRound;
  const Buffer memory = memory_for(layout);
  const Buffer ends = output(chains * lanes, [=] {
    return tabulate(chains * lanes, [&](std::uint64_t i) {
      const std::uint64_t step = layout.first_step(i / lanes, chains) + walk.warm_hops + hops;
      return (layout.offset(step) + i % lanes * kernel::kLaneBytes) / kernel::kPointerBytes;
    });
  });
  return {.setup = {link_ring(memory, layout, wide)},
          .launch = launch(chaser, shape, memory, ends, cycle_counts(chains), walk),
          .work = {chains * hops, "access"}};
}

inline Case walk_by_loads(Shape shape, kernels::rings::Walk walk, bool bypass_l1) {
  Case spec = walk_ring(kernels::rings::chase(bypass_l1), shape, walk);
  spec.code = only_hops(bypass_l1 ? "LDG.64.STRONG" : "LDG.64");
  if (!bypass_l1) spec.code.lacks = {"LDG.STRONG"};
  return spec;
}

// So many rounds take no chain as far as where the next began.
inline std::uint32_t rounds_per_lap(const kernels::rings::Layout& layout, std::uint64_t chains) {
  return static_cast<std::uint32_t>(layout.nodes / chains / kernels::rings::kHopsPerRound);
}

inline kernels::rings::Layout ring_of_lines(std::uint64_t lines) {
  return {static_cast<std::uint32_t>(lines), kLineBytes, kernels::rings::Order::shuffled};
}

// An eighth of L2, so that each of its partitions can hold the whole ring.
inline kernels::rings::Layout ring_in_l2(const Device& device) {
  return ring_of_lines(std::bit_floor(device.l2_bytes / 8) / kLineBytes);
}

// For a thread per SM. None gets as far as where the next began, so from a cold L2 every hop
// misses.
inline kernels::rings::Walk walk_in_dram(const Device& device) {
  const kernels::rings::Layout layout = ring_of_lines(bytes_beyond_l2(device, 2) / kLineBytes);
  return {layout, std::min(32U, rounds_per_lap(layout, device.sm_count)), 0};
}

}  // namespace warpgauge::benchmarks
