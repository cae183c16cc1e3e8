#include "broadcast.hpp"
#include "common.cuh"

namespace warpgauge::kernels::broadcast {

__constant__ uint32_t constant_sequence[kMostWords];

template <typename Word>
__device__ uint32_t sum_window(Word word) {
  uint32_t sum = 0;
#pragma unroll 1
  for (int first = 0; first < kThreads; first += kUnroll) {
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) sum += word(first + i) ^ threadIdx.x;
  }
  return sum;
}

template <Source From>
__global__ void __launch_bounds__(kThreads)
    read(const uint32_t* __restrict__ sequence, uint32_t* sums, uint32_t words, uint32_t passes) {
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t left = passes * words, first = 0; left > 0; left -= kThreads) {
    if constexpr (From == Source::global) {
      sum += sum_window([from = sequence + first](int i) { return from[i]; });
    } else if constexpr (From == Source::shared_window) {
      __shared__ uint32_t window[kThreads];
      window[threadIdx.x] = sequence[first + threadIdx.x];
      __syncthreads();
      sum += sum_window([](int i) { return window[i]; });
      __syncthreads();
    } else {
      const uint32_t ahead = From == Source::constant_divergent ? threadIdx.x % kWarpSize : 0;
      sum += sum_window([from = constant_sequence + first + ahead](int i) { return from[i]; });
    }
    first = first + kThreads == words ? 0 : first + kThreads;
  }
  sums[thread_index()] = sum;
}

Kernel<const uint32_t*, uint32_t*, uint32_t, uint32_t> read_sequence(Source source) {
  return dispatch<Source::global, Source::constant, Source::constant_divergent,
                  Source::shared_window>(source,
                                         [](auto from) { return kernel_of<read<from()>>(); });
}

cudaError_t fill_constant(cudaStream_t stream, const uint32_t* sequence) {
  return cudaMemcpyToSymbolAsync(constant_sequence, sequence, sizeof constant_sequence, 0,
                                 cudaMemcpyDeviceToDevice, stream);
}

}  // namespace warpgauge::kernels::broadcast
