// Sizing and reference arithmetic that several families share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <numeric>
#include <string>
#include <tuple>

#include "warpgauge/experiment.hpp"
#include "warpgauge/hardware.hpp"

namespace warpgauge::benchmarks {

// A prime: the period of inputs whose reference is cheap.
inline constexpr std::uint32_t kPeriod = 1021;
// The shared memory behind store_block_sum().
inline constexpr Range kBlockSumBytes = at_most(std::uint64_t{kWarpSize} * kWordBytes);

// A power of two, `multiple` times L2 or more; less where four such buffers would not fit. Where L2
// is small for the number of SMs, their number sets the size: each SM then has as much work as on
// Hopper, and the ramp at either end of a launch weighs no more.
inline std::uint64_t bytes_beyond_l2(const Device& device, int multiple) {
  constexpr std::uint64_t kLargest = std::uint64_t{8} << 30;  // word indices have 32 bits
  constexpr std::uint64_t kHoppersL2PerSm = 480 << 10;
  const std::uint64_t unit =
      std::max(device.l2_bytes, kHoppersL2PerSm * device.sm_count / device.slowdown);
  const std::uint64_t bytes = std::min(
      {std::bit_ceil(unit * multiple), std::bit_floor(memory_budget(device) / 4), kLargest});
  require(bytes >= 2 * device.l2_bytes,
          "too little free device memory for a buffer well beyond L2; nvidia-smi shows what is "
          "using it");
  return bytes;
}

// The kernels' launch bounds follow the architecture that they were compiled for.
inline void require_resident_threads(const Device& device, int threads) {
  const std::string need = "needs " + std::to_string(threads) + " threads per SM; ";
  require(threads <= device.max_threads_per_sm,
          need + "the limit is " + std::to_string(device.max_threads_per_sm));
  require(threads <= max_threads_per_sm(device.code_arch),
          need + "this build's code for sm_" + std::to_string(device.code_arch) + " allows " +
              std::to_string(max_threads_per_sm(device.code_arch)));
}

// From sm_80 on, the driver adds 1 KiB to every block's shared memory.
inline std::uint64_t shared_bytes_taken(const Device& device, std::uint64_t bytes) {
  return bytes + (device.code_arch >= 80 ? 1024 : 0);
}

// Of the SM's shared memory, for blocks that have so many bytes each.
inline void require_resident_shared(const Device& device, int blocks, std::uint64_t bytes) {
  const std::uint64_t needed = blocks * shared_bytes_taken(device, bytes);
  require(needed <= device.shared_bytes_per_sm,
          "needs " + std::to_string((needed + 1023) >> 10) +
              " KiB of shared memory per SM; the limit is " +
              std::to_string(device.shared_bytes_per_sm >> 10) + " KiB");
}

inline void require_arch(const Device& device, int arch, const std::string& feature) {
  require(device.code_arch >= arch, feature + " needs sm_" + std::to_string(arch) +
                                        "; this GPU runs the code for sm_" +
                                        std::to_string(device.code_arch));
}

// For sm_107, ptxas turns each texture fetch into a call to the driver.
inline void require_texture_fetch(const Device& device) {
  require(device.code_arch != 107, "needs a texture fetch in hardware; sm_107 emulates it");
}

// A loop count, shortened where kernels run slowly.
inline std::uint32_t shortened(const Device& device, std::uint32_t count) {
  return std::max(1U, count / device.slowdown);
}

// A period, in threads, for inputs whose reference takes a long loop per thread.
inline constexpr std::uint32_t kThreadPeriod = 7 * kWarpSize;

inline Words thread_seeds() { return random_words(kThreadPeriod, 1); }
inline Words random_data() { return random_words(kPeriod, 1); }

// What kernels make of a private array, so that every word and its place count.
inline std::uint32_t digest_of(const Words& words) {
  return std::accumulate(words.begin(), words.end(), 0U,
                         [](std::uint32_t sum, std::uint32_t word) { return sum * 31 + word; });
}

// What an axis's value stands for.
template <typename Value>
Value choice(const Point& point, std::string_view axis,
             const std::map<std::string, Value>& values) {
  return values.at(point.text(axis));
}

// {word(0), word(1), ...}
template <typename Function>
Words tabulate(std::uint64_t count, Function word) {
  Words words(count);
  for (std::uint64_t i = 0; i < count; ++i) words[i] = word(i);
  return words;
}

// Function(arguments...), worked out once, for a pattern that takes longer than its cases' samples.
template <auto Function, typename... Arguments>
const Words& remembered(Arguments... arguments) {
  static std::mutex mutex;
  static std::map<std::tuple<Arguments...>, Words> known;
  const std::scoped_lock lock(mutex);
  Words& words = known[{arguments...}];
  if (words.empty()) words = Function(arguments...);
  return words;
}

// How kernels fill a private array.
inline Words array_from(std::uint32_t seed, int words) {
  return tabulate(words, [=](std::uint32_t i) { return seed * (2 * i + 1); });
}

// The sum of `count` words from `first` on, of a buffer that repeats `period`.
inline std::uint32_t periodic_sum(const Words& period, std::uint64_t first, std::uint64_t count) {
  auto sum = static_cast<std::uint32_t>(count / period.size() *
                                        std::accumulate(period.begin(), period.end(), 0U));
  for (std::uint64_t i = 0; i < count % period.size(); ++i) {
    sum += period[(first + i) % period.size()];
  }
  return sum;
}

inline std::string with_width(const std::string& opcode, int words) {
  return opcode + "." + std::to_string(words * kWordBytes * 8);
}

}  // namespace warpgauge::benchmarks
