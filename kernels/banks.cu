#include "banks.hpp"
#include "common.cuh"

namespace warpgauge::kernels::banks {

template <int Count>
__global__ void __launch_bounds__(kThreads)
    load(const uint32_t* words, uint32_t* sums, uint32_t lane_stride, uint32_t rounds) {
  __shared__ alignas(kLineBytes) uint32_t table[kTableWords];
#pragma unroll 1
  for (int i = threadIdx.x; i < kTableWords; i += kThreads) table[i] = words[i];
  __syncthreads();

  const uint32_t first = shared_address(table + threadIdx.x % kWarpSize * lane_stride);
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kLoadsPerRound; ++k)
      sum += load_shared<Count>(first + k * kLineBytes).sum();
  }
  sums[thread_index()] = sum;
}

Kernel<const uint32_t*, uint32_t*, uint32_t, uint32_t> strided_shared(int element_words) {
  return dispatch<1, 2, 4>(element_words, [](auto count) { return kernel_of<load<count()>>(); });
}

}  // namespace warpgauge::kernels::banks
