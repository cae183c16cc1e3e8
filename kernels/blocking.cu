#include "blocking.hpp"
#include "common.cuh"

namespace warpgauge::kernels::blocking {

template <Load Hop, bool Barrier, bool Works>
__global__ void __launch_bounds__(1024)
    hop_and_work(const uint32_t* starts, const char* lines, uint32_t* results, uint64_t* cycles,
                 Schedule schedule) {
  const uint64_t base = __cvta_generic_to_global(lines);
  uint64_t at = base + uint64_t{starts[blockIdx.x]} * kLineBytes;
  float x = 1 + threadIdx.x % kWarpSize;
  const uint64_t start = clock64();
#pragma unroll 1
  for (uint32_t round = 0; round < schedule.rounds; ++round) {
    if constexpr (Hop != Load::none) asm volatile("ld.global.cg.u64 %0, [%0];" : "+l"(at));
    if constexpr (Hop == Load::used) x = __uint_as_float(__float_as_uint(x) ^ (at & schedule.zero));
    if constexpr (Barrier) __syncthreads();
    // A loop of its own, which ptxas moves neither the load nor the barrier into.
    if constexpr (Works) {
      uint32_t left = schedule.work;
#pragma unroll 1
      do {
#pragma unroll
        for (int i = 0; i < kWorkStep; ++i) x = fmaf(x, kScale, schedule.shift);
      } while ((left -= kWorkStep) > 0);
    }
  }
  results[thread_index()] = __float_as_uint(x) + static_cast<uint32_t>((at - base) / kLineBytes);
  if (threadIdx.x == 0) cycles[blockIdx.x] = clock64() - start;
}

template <Step Each>
__global__ void store(const uint32_t* seeds, uint32_t* lines, uint64_t* cycles, uint32_t rounds) {
  constexpr int kLineWords = kLineBytes / kWordBytes;
  uint32_t* mine = lines + blockIdx.x * kStoresPerRound * kLineWords;
  const uint32_t seed = seeds[blockIdx.x];
  const auto put = [=](int k, uint32_t round) {
    asm volatile("st.global.u32 [%0], %1;" ::"l"(mine + k * kLineWords), "r"(seed + round));
  };
  const uint64_t start = clock64();
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kStoresPerRound; ++k) {
      if (Each != Step::fence) put(k, round);
      if (Each != Step::store) __threadfence();
    }
  }
  cycles[blockIdx.x] = clock64() - start;
  if constexpr (Each == Step::fence) {
    for (int k = 0; k < kStoresPerRound; ++k) put(k, rounds - 1);
  }
}

Kernel<const uint32_t*, const char*, uint32_t*, uint64_t*, Schedule> overlap(Round round) {
  return dispatch<Load::none, Load::pending, Load::used>(round.load, [=](auto load) {
    constexpr Load kHop = load();
    return dispatch<false, true>(round.barrier, [=](auto barrier) {
      return round.work > 0 ? kernel_of<hop_and_work<kHop, barrier(), true>>()
                            : kernel_of<hop_and_work<kHop, barrier(), false>>();
    });
  });
}

Kernel<const uint32_t*, uint32_t*, uint64_t*, uint32_t> store_lines(Step step) {
  return dispatch<Step::store, Step::store_and_fence, Step::fence>(
      step, [](auto each) { return kernel_of<store<each()>>(); });
}

}  // namespace warpgauge::kernels::blocking
