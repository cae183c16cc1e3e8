// A ring of pointers through cache lines in random order, for dependent loads to follow.
#pragma once

#include "kernels/latency.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks {

// Not std::shuffle, whose result differs between standard libraries.
inline Words random_order(std::uint32_t nodes) {
  Words order = random_words(nodes, 1);
  for (std::uint32_t i = 0; i < nodes; ++i) {
    const std::uint32_t place = order[i] % (i + 1);
    order[i] = order[place];
    order[place] = i;
  }
  return order;
}

// An eighth of L2, so that each of its partitions can hold the whole ring.
inline std::uint32_t nodes_in_l2(const Device& device) {
  return static_cast<std::uint32_t>(std::bit_floor(device.l2_bytes / 8) / kLineBytes);
}

struct RingBuffers {
  std::uint32_t nodes;
  Buffer order = input(nodes, [count = nodes] { return random_order(count); });
  Buffer lines = scratch(std::uint64_t{nodes} * kLineBytes / kWordBytes);

  [[nodiscard]] Launch link() const {
    constexpr int kThreads = kernels::latency::kLinkThreads;
    return launch(kernels::latency::link_ring(), {nodes / kThreads + 1, kThreads}, order, lines,
                  nodes);
  }
};

// Where each of `chains`, which start evenly spaced, is after so many hops.
inline Words ring_ends(std::uint32_t nodes, std::uint64_t chains, std::uint64_t hops) {
  const Words order = random_order(nodes);
  return tabulate(
      chains, [&](std::uint64_t chain) { return order[(chain * nodes / chains + hops) % nodes]; });
}

}  // namespace warpgauge::benchmarks
