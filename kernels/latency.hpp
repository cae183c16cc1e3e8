#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::latency {

inline constexpr int kHopsPerRound = 64;
inline constexpr int kOnChipNodes = 61;  // a prime, so that the end depends on the number of hops
inline constexpr int kLinkThreads = 256;

struct Ring {
  std::uint32_t nodes;
  std::uint32_t rounds;
  std::uint32_t warm_hops;  // before the clock starts: L1 does not outlive a launch
};

// Makes a ring of pointers, one per cache line, that visits the lines in the given order.
// Parameters: order, lines, nodes.
Kernel<const std::uint32_t*, std::uint64_t*, std::uint32_t> link_ring();

// In each, one thread per block starts at order[block * nodes / blocks], follows the ring, and
// writes the node where it ends and the cycles that it took. Those on chip build their own ring.
// Parameters: order, lines, ends, cycles, ring.
using Chase =
    Kernel<const std::uint32_t*, const std::uint64_t*, std::uint32_t*, std::uint64_t*, Ring>;
Chase chase_shared();
Chase chase_local();
// As a program would write it, `i = array[i]`: each hop first turns its index into an address.
Chase chase_local_by_index();
Chase chase_global(bool bypass_l1);
// No ring: a hop is x = x * nodes + 1, from the node at which it would start; it writes x.
Chase chase_registers();

}  // namespace warpgauge::kernels::latency
