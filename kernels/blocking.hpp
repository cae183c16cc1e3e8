// Loops timed in cycles that show what an instruction waits for.
#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::blocking {

enum class Load {
  none,
  pending,  // not needed until the next round
  used,     // needed by the work of its own round
};

inline constexpr int kWorkStep = 16;
// An immediate: with three registers, two would share a bank and halve the multiply-adds' rate.
inline constexpr float kScale = -1.0001F;
inline constexpr float kShift = 0.37F;

struct Round {
  Load load;
  bool barrier;
  std::uint32_t work;  // multiply-adds, each waiting for the last; a multiple of kWorkStep
};

struct Schedule {
  std::uint32_t rounds;
  std::uint32_t work;
  float shift = kShift;
  std::uint32_t zero = 0;  // which the compiler cannot know
};

// A round is a hop through L2 along a ring that rings::link() made, a barrier, then the work. Each
// thread starts with x = 1 + its lane, and writes the bits of x plus the line where it ends.
// Parameters: each block's first line, the ring's memory, results, cycles, schedule.
Kernel<const std::uint32_t*, const char*, std::uint32_t*, std::uint64_t*, Schedule> overlap(
    Round round);

inline constexpr int kStoresPerRound = 32;

enum class Step { store, store_and_fence, fence };

// One thread per block takes kStoresPerRound steps a round; step k of round r stores seed + r to
// the first word of the block's line k. With `fence`, only the last round stores.
// Parameters: seeds, lines, cycles, rounds.
Kernel<const std::uint32_t*, std::uint32_t*, std::uint64_t*, std::uint32_t> store_lines(Step step);

}  // namespace warpgauge::kernels::blocking
