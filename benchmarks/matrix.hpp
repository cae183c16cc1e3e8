// A matrix of a power of two of words, as square as that allows, and its transpose.
#pragma once

#include "support.hpp"

namespace warpgauge::benchmarks {

struct Matrix {
  // A transposed matrix repeats every so many of its rows, so the period must be short.
  static constexpr std::uint32_t kShortPeriod = 61;

  std::uint64_t words;
  std::uint32_t rows = 1U << (std::countr_zero(words) / 2);
  std::uint32_t columns = static_cast<std::uint32_t>(words / rows);

  // Of a matrix that repeats `period`, which has kShortPeriod words.
  [[nodiscard]] Words transposed(const Words& period) const {
    return tabulate(std::uint64_t{rows} * kShortPeriod, [&](std::uint64_t i) {
      return period[(i % rows * columns + i / rows) % kShortPeriod];
    });
  }
};

}  // namespace warpgauge::benchmarks
