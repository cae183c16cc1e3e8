#pragma once

#include <cstdint>

#include "hash.hpp"
#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::coalescing {

inline constexpr int kGlobalThreads = 512;
inline constexpr int kGlobalAccesses = 4;  // per thread
inline constexpr std::uint32_t kPeriod = 1021;

// Where a grid's accesses go: neighbouring lanes make neighbouring accesses.
struct Sweep {
  std::uint32_t stride_words;
  std::uint32_t offset_words;
  int access_bits;  // the grid makes 2^access_bits accesses

  [[nodiscard]] WARPGAUGE_HOST_DEVICE constexpr std::uint32_t first_word(std::uint32_t access,
                                                                         bool shuffled) const {
    return (shuffled ? scramble(access, access_bits) : access) * stride_words + offset_words;
  }
  [[nodiscard]] WARPGAUGE_HOST_DEVICE constexpr std::uint32_t span_words() const {
    return stride_words << access_bits;
  }
};

// What a store kernel writes to each word of the element that begins at `first_word`.
WARPGAUGE_HOST_DEVICE constexpr std::uint32_t stored_value(std::uint32_t first_word) {
  return scramble(first_word % kPeriod);
}

// Parameters: data, one sum per block, sweep.
Kernel<const std::uint32_t*, std::uint32_t*, Sweep> global_load(int element_words, bool shuffled);
// Wraps around at the end of the span. Parameters: data, sweep.
Kernel<std::uint32_t*, Sweep> global_store(int element_words, bool shuffled);

inline constexpr int kLocalThreads = 128;
inline constexpr int kLocalWords = 64;
inline constexpr int kLocalAccesses = 16;  // per round

// Each thread fills a local array from its seed, and in every round accesses the elements
// walk[access * 32 + lane]. It writes the sum of what it loaded, or a digest of what it stored.
// Parameters: seeds, walk, results, rounds, zero.
Kernel<const std::uint32_t*, const std::uint32_t*, std::uint32_t*, std::uint32_t, std::uint32_t>
local_walk(int element_words, bool store);

}  // namespace warpgauge::kernels::coalescing
