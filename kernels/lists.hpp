#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::lists {

inline constexpr int kThreads = 256;
inline constexpr int kLength = 256;  // words in each thread's list
inline constexpr int kUnroll = 4;

// In each, a thread sums its own list.
// Word i of list t is data[t * kLength + i]. Parameters: data, sums.
Kernel<const std::uint32_t*, std::uint32_t*> walk_rows();
// Word i of list t is data[i * threads + t]. Parameters: data, sums.
Kernel<const std::uint32_t*, std::uint32_t*> walk_columns();
// The rows again. A texture's height is limited, so each of its rows holds several lists.
// Parameters: texture, sums, lists per texture row.
Kernel<Texture2d, std::uint32_t*, std::uint32_t> walk_texture();

}  // namespace warpgauge::kernels::lists
