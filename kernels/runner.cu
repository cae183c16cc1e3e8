#include <algorithm>
#include <utility>

#include "common.cuh"
#include "runner.hpp"

namespace warpgauge::kernels::runner {
namespace {

constexpr int kThreads = 256;
constexpr int kWordsPerThread = 32;

// A block takes consecutive words. `visit` gets each index, and its place within `period`.
template <typename Visit>
__device__ void for_each_word(uint64_t words, uint32_t period, Visit visit) {
  uint64_t i = uint64_t{blockIdx.x} * kThreads * kWordsPerThread + threadIdx.x;
  uint32_t phase = i % period;
  const uint32_t step = kThreads % period;
#pragma unroll 8
  for (int k = 0; k < kWordsPerThread; ++k, i += kThreads) {
    if (i < words) visit(i, phase);
    phase += step;
    if (phase >= period) phase -= period;
  }
}

unsigned blocks_for(uint64_t words) {
  return std::max<uint64_t>(
      1, (words + kThreads * kWordsPerThread - 1) / (kThreads * kWordsPerThread));
}

__global__ void fill_words(uint32_t* __restrict__ target, uint64_t words,
                           const uint32_t* __restrict__ pattern, uint32_t period) {
  for_each_word(words, period, [&](uint64_t i, uint32_t phase) { target[i] = pattern[phase]; });
}

__global__ void compare_words(const uint32_t* actual, uint64_t words, const uint32_t* pattern,
                              uint32_t period, Mismatches* found) {
  Mismatches mine;
  for_each_word(words, period, [&](uint64_t i, uint32_t phase) {
    if (actual[i] != pattern[phase] && mine.count++ == 0) mine.first = i;
  });
  if (mine.count == 0) return;
  atomicAdd(&found->count, mine.count);
  atomicMin(&found->first, mine.first);
}

__global__ void read_words(uint32_t* data, uint64_t words, bool keep_sum) {
  uint32_t sum = 0;
  for_each_word(words, 1, [&](uint64_t i, uint32_t) { sum += data[i]; });
  // Never true, but it takes the sum to tell, so the loads stay.
  if (sum % 2 + keep_sum == 2) data[0] = sum;
}

// Every block takes an equal share of a stretch, so that reads and writes mix evenly.
struct Stretch {
  uint4* first;
  uint32_t count;
  uint32_t per_block;

  template <int kPerThread, typename Visit>
  __device__ void for_each(Visit visit) const {
#pragma unroll
    for (int k = 0; k < kPerThread; ++k) {
      const uint32_t place = k * kThreads + threadIdx.x;
      const uint32_t i = blockIdx.x * per_block + place;
      if (place < per_block && i < count) visit(first[i], k);
    }
  }
};

template <int kPerThread>
__global__ void move_vectors(Stretch read, Stretch updated, Stretch written, bool keep_sum) {
  uint4 loaded[2 * kPerThread] = {};
  read.for_each<kPerThread>([&](uint4& vector, int k) { loaded[k] = vector; });
  updated.for_each<kPerThread>([&](uint4& vector, int k) { loaded[kPerThread + k] = vector; });
  uint32_t sum = 0;
#pragma unroll
  for (const uint4& vector : loaded) sum += vector.x + vector.y + vector.z + vector.w;
  const auto store = [&](uint4& vector, int) { vector = {sum, sum, sum, sum}; };
  updated.for_each<kPerThread>(store);
  written.for_each<kPerThread>(store);
  if (sum % 2 + keep_sum == 2) read.first->x = sum;  // as in read_words
}

__global__ void wait_for_host(volatile StreamBlocker* blocker, uint64_t timeout_ns) {
  const uint64_t start = nanoseconds_now();
  while (blocker->released == 0) {
    if (nanoseconds_now() - start > timeout_ns) {
      blocker->timed_out = 1;
      return;
    }
  }
}

__global__ void stamp(ClockStamp* stamps) {
  uint32_t sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  // The timer ticks as slowly as once a microsecond: read the cycles at the moment of a tick.
  const uint64_t before = nanoseconds_now();
  uint64_t now = before;
  while (now == before) now = nanoseconds_now();
  stamps[blockIdx.x] = {static_cast<uint64_t>(clock64()), now, sm};
}

__global__ void stay_busy(uint64_t nanoseconds) {
  const uint64_t start = nanoseconds_now();
  while (nanoseconds_now() - start < nanoseconds) continue;
}

__global__ void hold_shared_memory() {}

}  // namespace

cudaError_t fill(cudaStream_t stream, uint32_t* target, uint64_t words, const uint32_t* pattern,
                 uint32_t period) {
  fill_words<<<blocks_for(words), kThreads, 0, stream>>>(target, words, pattern, period);
  return cudaGetLastError();
}

cudaError_t compare(cudaStream_t stream, const uint32_t* actual, uint64_t words,
                    const uint32_t* pattern, uint32_t period, Mismatches* found) {
  compare_words<<<blocks_for(words), kThreads, 0, stream>>>(actual, words, pattern, period, found);
  return cudaGetLastError();
}

cudaError_t read_through_l2(cudaStream_t stream, uint32_t* data, uint64_t words) {
  read_words<<<blocks_for(words), kThreads, 0, stream>>>(data, words, false);
  return cudaGetLastError();
}

cudaError_t empty_l1(cudaStream_t stream, int sm_count, int most_shared_bytes) {
  cudaFuncSetAttribute(hold_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       most_shared_bytes);
  hold_shared_memory<<<sm_count, 1, most_shared_bytes, stream>>>();
  return cudaGetLastError();
}

cudaError_t move_bytes(cudaStream_t stream, Movement movement, int per_thread) {
  const auto divide_up = [](uint64_t a, uint64_t b) { return (a + b - 1) / b; };
  const uint64_t blocks = divide_up(std::max({movement.read, movement.updated, movement.written}),
                                    kThreads * per_thread);
  uint4* next = static_cast<uint4*>(movement.memory);
  const auto take = [&](uint64_t count) {
    constexpr int kPerLine = kLineBytes / sizeof(uint4);
    const auto per_block = static_cast<uint32_t>(divide_up(count, blocks * kPerLine) * kPerLine);
    return Stretch{std::exchange(next, next + count), static_cast<uint32_t>(count), per_block};
  };
  const Stretch read = take(movement.read);
  const Stretch updated = take(movement.updated);
  const auto kernel = per_thread == 1   ? move_vectors<1>
                      : per_thread == 2 ? move_vectors<2>
                                        : move_vectors<4>;
  kernel<<<blocks, kThreads, 0, stream>>>(read, updated, take(movement.written), false);
  return cudaGetLastError();
}

cudaError_t block_stream(cudaStream_t stream, volatile StreamBlocker* blocker,
                         uint64_t timeout_ns) {
  wait_for_host<<<1, 1, 0, stream>>>(blocker, timeout_ns);
  return cudaGetLastError();
}

cudaError_t stamp_clocks(cudaStream_t stream, ClockStamp* stamps, int blocks) {
  stamp<<<blocks, 1, 0, stream>>>(stamps);
  return cudaGetLastError();
}

cudaError_t spin(cudaStream_t stream, int blocks, uint64_t nanoseconds) {
  stay_busy<<<blocks, kThreads, 0, stream>>>(nanoseconds);
  return cudaGetLastError();
}

const void* any_kernel() { return reinterpret_cast<const void*>(stay_busy); }

}  // namespace warpgauge::kernels::runner
