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
// writes the node where it ends and the cycles that it took. Shared and local rings are its own.
// Parameters: order, lines, ends, cycles, ring.
template <typename... More>
using ChaseWith = Kernel<const std::uint32_t*, const std::uint64_t*, std::uint32_t*, std::uint64_t*,
                         Ring, More...>;
using Chase = ChaseWith<>;
Chase chase_shared();
Chase chase_local();
// As a program would write it, `i = array[i]`: each hop first turns its index into an address.
Chase chase_local_by_index();
Chase chase_global(bool bypass_l1);
// Through what fill_constant() stored: for each node, the byte offset of the next.
Chase chase_constant();
cudaError_t fill_constant(cudaStream_t stream, const std::uint32_t* next_offsets);
// Through one row that holds, for each node, the index of the next.
ChaseWith<Texture2d> chase_texture();
// No ring: a hop is x = x * nodes + 1, from the node at which it would start; it writes x.
Chase chase_registers();

}  // namespace warpgauge::kernels::latency
