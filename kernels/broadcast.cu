#include "broadcast.hpp"
#include "common.cuh"
#include "hash.hpp"

namespace warpgauge::kernels::broadcast {

__constant__ alignas(16) uint32_t constant_sequence[kMostWords];

// Where all lanes are at one place, they read four words at a time.
template <int Count>
__device__ uint32_t sum_window(const uint32_t* window) {
  uint32_t sum = 0;
#pragma unroll 1
  for (int first = 0; first < kThreads; first += kUnroll) {
#pragma unroll
    for (int i = 0; i < kUnroll; i += Count) {
      const Vector<Count> vector = *reinterpret_cast<const Vector<Count>*>(window + first + i);
      for (const uint32_t word : vector.words) sum += word ^ threadIdx.x;
    }
  }
  return sum;
}

template <Source From>
__global__ void __launch_bounds__(kThreads)
    read(const uint32_t* __restrict__ sequence, uint32_t* sums, uint32_t words, uint32_t passes) {
  uint32_t sum = 0;
  // Blocks start at different places; in step, they would share every miss.
  uint32_t first = scramble(blockIdx.x) % (words / kThreads) * kThreads;
#pragma unroll 1
  for (uint32_t left = passes * words; left > 0; left -= kThreads) {
    if constexpr (From == Source::global) {
      sum += sum_window<4>(sequence + first);
    } else if constexpr (From == Source::shared_window) {
      __shared__ alignas(16) uint32_t window[kThreads];
      window[threadIdx.x] = sequence[first + threadIdx.x];
      __syncthreads();
      sum += sum_window<4>(window);
      __syncthreads();
    } else if constexpr (From == Source::constant) {
      sum += sum_window<4>(constant_sequence + first);
    } else {
      sum += sum_window<1>(constant_sequence + first + threadIdx.x % kWarpSize);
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
