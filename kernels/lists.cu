#include "common.cuh"
#include "lists.hpp"

namespace warpgauge::kernels::lists {

template <typename Word>
__device__ void sum_list(Word word, uint32_t* sums) {
  uint32_t sum = 0;
#pragma unroll 1
  for (int first = 0; first < kLength; first += kUnroll) {
#pragma unroll
    for (int i = first; i < first + kUnroll; ++i) sum += word(i);
  }
  sums[thread_index()] = sum;
}

__global__ void in_rows(const uint32_t* __restrict__ data, uint32_t* sums) {
  sum_list([=](int i) { return data[thread_index() * kLength + i]; }, sums);
}

__global__ void in_columns(const uint32_t* __restrict__ data, uint32_t* sums) {
  sum_list([=](int i) { return data[i * gridDim.x * kThreads + thread_index()]; }, sums);
}

__global__ void in_texture(Texture2d texture, uint32_t* sums, uint32_t lists_per_row) {
  const uint32_t x = thread_index() % lists_per_row * kLength;
  const uint32_t y = thread_index() / lists_per_row;
  sum_list([=](int i) { return tex2D<uint32_t>(texture.object, x + i, y); }, sums);
}

Kernel<const uint32_t*, uint32_t*> walk_rows() { return kernel_of<in_rows>(); }
Kernel<const uint32_t*, uint32_t*> walk_columns() { return kernel_of<in_columns>(); }
Kernel<Texture2d, uint32_t*, uint32_t> walk_texture() { return kernel_of<in_texture>(); }

}  // namespace warpgauge::kernels::lists
