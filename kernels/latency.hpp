// Chases through a small ring in each memory on the chip. Global memory's are in rings.hpp.
#pragma once

#include <cstdint>

#include "hash.hpp"
#include "rings.hpp"

namespace warpgauge::kernels::latency {

inline constexpr int kNodes = 61;  // a prime, so that the end depends on the number of hops

// The node that the ring visits at this step.
WARPGAUGE_HOST_DEVICE constexpr std::uint32_t node_at(std::uint32_t step) {
  return permute(step % kNodes, kNodes);
}

// In each, one thread per block starts at node_at(block). It makes a lap, and then against the
// clock its rounds of rings::kHopsPerRound. It writes the node where it ends, and the cycles.
// Parameters: for each node the index of the next, ends, cycles, rounds.
template <typename Next>
using ChaseThrough = Kernel<Next, std::uint32_t*, std::uint64_t*, std::uint32_t>;
using Chase = ChaseThrough<const std::uint32_t*>;
Chase chase_shared();
Chase chase_local();
// As a program would write it, `i = array[i]`: each hop first turns its index into an address.
Chase chase_local_by_index();
ChaseThrough<Texture2d> chase_texture();  // of one row
// Through what fill_constant() stored: for each node, the byte offset of the next.
Chase chase_constant();
cudaError_t fill_constant(cudaStream_t stream, const std::uint32_t* next_offsets);
// No ring: a hop is x = x * multiplier + 1, from the node at which it would start; it writes x.
ChaseThrough<std::uint32_t> chase_registers();

}  // namespace warpgauge::kernels::latency
