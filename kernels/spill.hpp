#pragma once

#include <cstdint>

#include "warpgauge/hardware.hpp"
#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::spill {

inline constexpr int kThreads = 256;
inline constexpr int kUpdatesPerValue = 2;  // in a round
inline constexpr int kHopsPerStep = 16;

// The launch bounds that leave each thread `budget` registers.
constexpr int blocks_per_sm(int budget) { return kRegistersPerSm / (kThreads * budget); }

// A power of two: the product is exact, so a fused and an unfused update give the same bits.
WARPGAUGE_HOST_DEVICE constexpr float coupling(int value) {
  return value % 2 == 0 ? 1.0F / 128 : -1.0F / 128;
}

struct Schedule {
  std::uint32_t rounds;
  std::uint32_t hops;  // per round of the chase; a multiple of kHopsPerStep
  std::uint32_t table_mask;
};

struct Variant {
  bool chase;
  int live;
  int budget;
  bool to_shared;
};

// Each thread keeps `live` floats; a round adds a little of its neighbour to each. With `chase`, a
// round first follows dependent loads through a table, and adds where they end to the first float.
// Parameters: seeds, table, digests, schedule.
Kernel<const float*, const std::uint32_t*, std::uint32_t*, Schedule> keep_live(Variant variant);

// Whether the toolkit that compiled the kernels can spill to shared memory.
bool can_spill_to_shared();

}  // namespace warpgauge::kernels::spill
