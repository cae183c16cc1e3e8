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

}  // namespace warpgauge::kernels
