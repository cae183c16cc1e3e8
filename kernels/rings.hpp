// Rings of pointers in global memory, of any size. Their order is computed, so the GPU links a
// large one in microseconds and the CPU knows where a chase ends without following it.
#pragma once

#include <cstdint>

#include "hash.hpp"
#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::rings {

inline constexpr int kHopsPerRound = 64;
inline constexpr int kLinkThreads = 256;
inline constexpr int kPointerBytes = 8;
inline constexpr int kLaneBytes = 16;  // of a wide node, which a whole warp reads
inline constexpr int kWideNodeBytes = kWarpSize * kLaneBytes;

enum class Order {
  ascending,
  shuffled,
  scattered,  // shuffled, and each node on a random line of its stride, to use all of L2's sets
};

struct Layout {
  std::uint32_t nodes;
  std::uint32_t stride_bytes;
  Order order;

  // Of the node that the ring visits at this step.
  [[nodiscard]] WARPGAUGE_HOST_DEVICE constexpr std::uint64_t offset(std::uint64_t step) const {
    auto node = static_cast<std::uint32_t>(step % nodes);
    if (order != Order::ascending) node = permute(node, nodes);
    const std::uint32_t line =
        order == Order::scattered ? scramble(node) % (stride_bytes / kLineBytes) : 0;
    return std::uint64_t{node} * stride_bytes + std::uint64_t{line} * kLineBytes;
  }

  // Chains start evenly spaced.
  [[nodiscard]] WARPGAUGE_HOST_DEVICE constexpr std::uint64_t first_step(
      std::uint64_t chain, std::uint64_t chains) const {
    return chain * nodes / chains;
  }
};

struct Walk {
  Layout layout;
  std::uint32_t rounds;
  std::uint32_t warm_hops;  // before the clock starts: L1 does not outlive a launch
};

// Parameters: memory, layout.
using Link = Kernel<char*, Layout>;
Link link();       // a thread per node
Link link_wide();  // a warp per node

// Each warp is a chain, and writes its cycles. Each of its lanes that takes part writes where it
// ends, as an offset in pointers. Parameters: memory, ends, cycles, walk.
using Chase = Kernel<const char*, std::uint32_t*, std::uint64_t*, Walk>;
Chase chase(bool bypass_l1);  // lane 0 alone
Chase chase_wide();           // all lanes, through wide nodes
Chase chase_by_tma();         // blocks of one thread; a hop copies its node to shared memory

}  // namespace warpgauge::kernels::rings
