#pragma once

#include <cstdint>

#include "warpgauge/hardware.hpp"
#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::broadcast {

inline constexpr int kThreads = 256;  // also the words in the shared window
inline constexpr int kUnroll = 16;
inline constexpr int kMostWords = 60 * 1024 / kWordBytes + kWarpSize;

enum class Source { global, constant, constant_divergent, shared_window };

// In each pass, every thread adds up word ^ (its index in the block) over the sequence. With
// `constant_divergent`, lane l runs l words ahead. Parameters: sequence, sums, words, passes.
Kernel<const std::uint32_t*, std::uint32_t*, std::uint32_t, std::uint32_t> read_sequence(
    Source source);

// Copies kMostWords to constant memory.
cudaError_t fill_constant(cudaStream_t stream, const std::uint32_t* sequence);

}  // namespace warpgauge::kernels::broadcast
