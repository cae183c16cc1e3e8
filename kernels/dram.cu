// Plain grids of short-lived blocks: they move through memory in order, where the blocks of a
// grid-stride loop drift apart and lose several percent.
#include "common.cuh"
#include "dram.hpp"

namespace warpgauge::kernels::dram {

__global__ void __launch_bounds__(kReadThreads) sum_blocks(const uint32_t* data, uint32_t* sums) {
  const uint4* first = reinterpret_cast<const uint4*>(data) +
                       (blockIdx.x * kReadThreads * kReadVectors + threadIdx.x);
  uint4 vectors[kReadVectors];
#pragma unroll
  for (int k = 0; k < kReadVectors; ++k) vectors[k] = __ldcs(first + k * kReadThreads);
  uint32_t sum = 0;
  for (const uint4 v : vectors) sum += v.x + v.y + v.z + v.w;
  store_block_sum(sum, sums);
}

__global__ void fill_vectors(uint32_t* target, uint32_t value) {
  reinterpret_cast<uint4*>(target)[thread_index()] = {value, value, value, value};
}

__global__ void copy_vectors(const uint32_t* source, uint32_t* target) {
  const uint32_t i = thread_index();
  reinterpret_cast<uint4*>(target)[i] = __ldg(reinterpret_cast<const uint4*>(source) + i);
}

__global__ void triad_vectors(float* a, const float* b, const float* c, float scale) {
  const uint32_t i = thread_index();
  const float4 x = __ldg(reinterpret_cast<const float4*>(b) + i);
  const float4 y = __ldg(reinterpret_cast<const float4*>(c) + i);
  reinterpret_cast<float4*>(a)[i] = {fmaf(scale, y.x, x.x), fmaf(scale, y.y, x.y),
                                     fmaf(scale, y.z, x.z), fmaf(scale, y.w, x.w)};
}

Kernel<const uint32_t*, uint32_t*> read() { return kernel_of<sum_blocks>(); }
Kernel<uint32_t*, uint32_t> write() { return kernel_of<fill_vectors>(); }
Kernel<const uint32_t*, uint32_t*> copy() { return kernel_of<copy_vectors>(); }
Kernel<float*, const float*, const float*, float> triad() { return kernel_of<triad_vectors>(); }

}  // namespace warpgauge::kernels::dram
