#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::staging {

inline constexpr int kTile = 32;  // words along each side; a block moves one tile
inline constexpr int kThreads = 256;
inline constexpr int kWordsPerThread = kTile * kTile / kThreads;

enum class Via { registers, tile, padded, swizzled };

// Copies or transposes a matrix. Parameters: source, target, the source's rows and columns.
Kernel<const std::uint32_t*, std::uint32_t*, std::uint32_t, std::uint32_t> move_matrix(
    bool transpose, Via via);

}  // namespace warpgauge::kernels::staging
