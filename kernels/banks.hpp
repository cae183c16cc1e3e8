#pragma once

#include <cstdint>

#include "warpgauge/hardware.hpp"
#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::banks {

inline constexpr int kThreads = 256;
inline constexpr int kLoadsPerRound = 32;
inline constexpr int kTableWords = (kWarpSize + kLoadsPerRound) * kWarpSize;

// Each block copies a table to shared memory. In every round, lane l sums the elements that begin
// at the words l * lane_stride + 32 * k. Parameters: table, sums, lane_stride, rounds.
Kernel<const std::uint32_t*, std::uint32_t*, std::uint32_t, std::uint32_t> strided_shared(
    int element_words);

}  // namespace warpgauge::kernels::banks
