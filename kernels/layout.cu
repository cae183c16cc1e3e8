#include "common.cuh"
#include "layout.hpp"

namespace warpgauge::kernels::layout {

template <int Count>
__global__ void chase(const uint32_t* random, uint32_t* ends, uint64_t* cycles, uint32_t nodes,
                      uint32_t rounds) {
  Vector<Count> frame[kFrameWords / Count];
  constexpr uint32_t kSize = sizeof frame[0];
  const uint32_t base = local_address(frame);
  const uint32_t filler = random[blockIdx.x];
#pragma unroll 1
  for (uint32_t node = 0; node < nodes; ++node) {
    // Every word takes part in the address, or ptxas would narrow the load.
    Vector<Count> element;
    for (uint32_t& word : element.words) word = filler;
    element.words[0] = base + (node + 1 == nodes ? 0 : node + 1) * kSize - (Count - 1) * filler;
    store_local(base + node * kSize, element);
  }

  uint32_t at = base;
#pragma unroll 1
  for (uint32_t node = 0; node < nodes; ++node) at = load_local<Count>(at).sum();
  const uint64_t start = clock64();
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < kHopsPerRound; ++i) at = load_local<Count>(at).sum();
  }
  ends[blockIdx.x] = (at - base) / kSize;
  cycles[blockIdx.x] = clock64() - start;
}

Kernel<const uint32_t*, uint32_t*, uint64_t*, uint32_t, uint32_t> chase_elements(
    int element_words) {
  return dispatch<1, 2, 4>(element_words, [](auto count) { return kernel_of<chase<count()>>(); });
}

}  // namespace warpgauge::kernels::layout
