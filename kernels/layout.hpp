#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::layout {

inline constexpr int kFrameWords = 4096;
inline constexpr int kHopsPerRound = 32;

// One thread per block goes round the first `nodes` elements of a local array, each load waiting
// for the one before: once to warm L1, then against the clock. An element is filled with a random
// word, but for its first, which makes the sum the next address. It writes where it ends.
// Parameters: a random word per block, ends, cycles, nodes, rounds.
Kernel<const std::uint32_t*, std::uint32_t*, std::uint64_t*, std::uint32_t, std::uint32_t>
chase_elements(int element_words);

}  // namespace warpgauge::kernels::layout
