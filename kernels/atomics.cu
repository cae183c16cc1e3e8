#include "atomics.hpp"
#include "common.cuh"

namespace warpgauge::kernels::atomics {

template <typename Add>
__device__ void repeat(uint32_t rounds, Add add) {
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kAddsPerRound; ++k) add();
  }
}

__global__ void in_shared(const uint32_t* values, uint32_t* totals, uint32_t addresses,
                          uint32_t rounds) {
  __shared__ uint32_t counters[kThreads];
  counters[threadIdx.x] = 0;
  __syncthreads();
  const uint32_t value = values[threadIdx.x];
  repeat(rounds, [&] { atomicAdd(counters + (threadIdx.x & (addresses - 1)), value); });
  __syncthreads();
  if (threadIdx.x < addresses) totals[blockIdx.x * addresses + threadIdx.x] = counters[threadIdx.x];
}

__global__ void in_global(uint32_t* counters, const uint32_t* values, uint32_t* totals,
                          uint32_t addresses, uint32_t rounds) {
  const uint32_t value = values[threadIdx.x];
  const uint32_t* counter = counters + (thread_index() & (addresses - 1));
  // What an atomicAdd whose result is unused compiles to, were it not for the fence below.
  repeat(rounds, [&] { asm volatile("red.global.add.u32 [%0], %1;" ::"l"(counter), "r"(value)); });

  // The last block to finish hands the totals over, and clears the counters for the next launch.
  __threadfence();
  __syncthreads();
  const bool last =
      threadIdx.x == 0 && atomicInc(counters + addresses, gridDim.x - 1) == gridDim.x - 1;
  if (__syncthreads_or(last) == 0) return;
  __threadfence();
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < addresses; i += kThreads) {
    totals[i] = atomicExch(counters + i, 0);
  }
}

Kernel<const uint32_t*, uint32_t*, uint32_t, uint32_t> add_in_shared() {
  return kernel_of<in_shared>();
}
Kernel<uint32_t*, const uint32_t*, uint32_t*, uint32_t, uint32_t> add_in_global() {
  return kernel_of<in_global>();
}

}  // namespace warpgauge::kernels::atomics
