// Buffers and references for the kernels that sweep over tiles.
#pragma once

#include "kernels/sweep.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks {

inline constexpr std::uint64_t kTileBytes = kernels::sweep::kTileBytes;
inline constexpr std::uint64_t kTileWords = kTileBytes / kWordBytes;

inline std::uint32_t tiles_in(std::uint64_t bytes) {
  return static_cast<std::uint32_t>(std::max<std::uint64_t>(1, bytes / kTileBytes));
}

// Small enough for each of L2's partitions to hold all of it: 16 MiB of 50.
inline std::uint32_t tiles_in_l2(const Device& device) {
  return tiles_in(std::bit_floor(device.l2_bytes / 3));
}

inline Buffer random_tiles(std::uint32_t tiles) { return input(tiles * kTileWords, random_data); }

// What each of `blocks` makes of random_tiles() along the route.
inline Words route_sums(const kernels::sweep::Route& route, std::uint64_t blocks) {
  const Words data = random_data();
  const Words of_tile = tabulate(std::min(kPeriod, route.tiles), [&](std::uint64_t tile) {
    return periodic_sum(data, tile * kTileWords, kTileWords);
  });
  return tabulate(blocks, [&](std::uint64_t block) {
    std::uint32_t sum = 0;
    for (std::uint64_t round = 0; round < route.rounds; ++round) {
      sum += of_tile[(block * route.spacing + round) % route.tiles % kPeriod];
    }
    return sum;
  });
}

inline Buffer sums_along(const kernels::sweep::Route& route, std::uint64_t blocks) {
  return output(blocks,
                [=] { return route_sums(route, std::min<std::uint64_t>(blocks, route.tiles)); });
}

// Of `bytes` read or written in laps of a buffer, DRAM must move what no cache can have kept.
// Which level answers is the question, so both are only bounds.
inline std::vector<Demand> demands_of_laps(const Device& device, std::uint32_t tiles,
                                           std::uint64_t bytes) {
  const std::uint64_t lap = tiles * kTileBytes;
  const std::uint64_t caches = device.l2_bytes + 2 * device.shared_bytes_per_sm * device.sm_count;
  return {{Level::l1, bytes, true},
          {Level::dram, bytes / lap * (lap - std::min(lap, caches)), true}};
}

}  // namespace warpgauge::benchmarks
