// Pseudo-random values that a kernel can compute where loading them would add traffic.
#pragma once

#include <cstdint>

#include "warpgauge/hardware.hpp"

namespace warpgauge::kernels {

// A permutation of [0, 2^bits): each step, an odd multiplier or a right shift folded in, is
// reversible.
WARPGAUGE_HOST_DEVICE constexpr std::uint32_t scramble(std::uint32_t value, int bits = 32) {
  const std::uint32_t mask = ~0U >> (32 - bits);
  for (int round = 0; round < 2; ++round) {
    value = (value * 0x9E3779B1U + 0x7F4A7C15U) & mask;
    value ^= value >> ((bits + 1) / 2);
  }
  return value;
}

// A permutation of [0, count): scrambles until the value is in range again.
WARPGAUGE_HOST_DEVICE constexpr std::uint32_t permute(std::uint32_t value, std::uint32_t count) {
  int bits = 1;
  while ((count - 1) >> bits != 0 && bits < 31) ++bits;
  value = scramble(value, bits);
  while (value >= count) value = scramble(value, bits);
  return value;
}

}  // namespace warpgauge::kernels
