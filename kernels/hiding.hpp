#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::hiding {

inline constexpr int kThreads = 128;

// In each step a block reads the next `loads` * kThreads words that are its turn: a thread issues
// its loads, then waits for them all. Parameters: data, one sum per block, steps.
Kernel<const std::uint32_t*, std::uint32_t*, std::uint32_t> read_in_steps(int loads);

}  // namespace warpgauge::kernels::hiding
