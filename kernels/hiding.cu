#include "common.cuh"
#include "hiding.hpp"

namespace warpgauge::kernels::hiding {

template <int Loads>
__global__ void __launch_bounds__(kThreads, resident_blocks(16, kThreads))
    read(const uint32_t* __restrict__ data, uint32_t* sums, uint32_t steps) {
  data += blockIdx.x * Loads * kThreads + threadIdx.x;
  uint32_t sum = 0;
  // Not unrolled: that would put more loads in flight than the name says.
#pragma unroll 1
  for (uint32_t step = 0; step < steps; ++step, data += gridDim.x * Loads * kThreads) {
#pragma unroll
    for (int k = 0; k < Loads; ++k) sum += data[k * kThreads];
  }
  store_block_sum(sum, sums);
}

Kernel<const uint32_t*, uint32_t*, uint32_t> read_in_steps(int loads) {
  return dispatch<1, 2, 4, 8, 16>(loads, [](auto count) { return kernel_of<read<count()>>(); });
}

}  // namespace warpgauge::kernels::hiding
