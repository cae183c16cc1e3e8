#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::planted {

enum class Fault {
  none,
  wrong_word,
  unwritten_word,
  local_array,
  hoisted_loads,
  early_clock,
  trap,
  overrun,
  race,
};

inline constexpr int kThreads = 256;
inline constexpr int kLoadsPerRound = 8;

// Each thread sums its own input word, read again and again from shared memory; the first writes
// the cycles that this took. Parameters: input, sums, cycles or null, rounds.
Kernel<const std::uint32_t*, std::uint32_t*, std::uint64_t*, std::uint32_t> sum_with(Fault fault);

}  // namespace warpgauge::planted
