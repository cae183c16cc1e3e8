#include "common.cuh"
#include "spill.hpp"

namespace warpgauge::kernels::spill {

constexpr bool kCanSpillToShared = __CUDACC_VER_MAJOR__ >= 13;

// Launch bounds set the budget on both sides of the comparison: the pragma rules out __maxnreg__.
template <bool Chase, int Live, int Budget, bool ToShared>
__global__ void __launch_bounds__(kThreads, resident_blocks(blocks_per_sm(Budget), kThreads))
    rotate(const float* seeds, const uint32_t* table, uint32_t* digests, Schedule schedule) {
  if constexpr (ToShared) asm volatile(".pragma \"enable_smem_spilling\";");

  const float seed = seeds[thread_index()];
  float values[Live];
#pragma unroll
  for (int i = 0; i < Live; ++i) values[i] = __fmul_rn(seed, i + 1);

  // A warp chases as one, so that latency is the limit and not the rate of sectors.
  uint32_t position = __shfl_sync(~0U, __float_as_uint(seed), 0);
#pragma unroll 1
  for (uint32_t round = 0; round < schedule.rounds; ++round) {
    if constexpr (Chase) {
      // Unrolled, because ptxas makes room for the address by a spill in every trip of this loop.
#pragma unroll 1
      for (uint32_t hop = 0; hop < schedule.hops; hop += kHopsPerStep) {
#pragma unroll
        for (int i = 0; i < kHopsPerStep; ++i) {
          position = __ldcg(table + (position & schedule.table_mask));
        }
      }
      values[0] += static_cast<float>(position % 256);
    }
#pragma unroll
    for (int i = 0; i < Live * kUpdatesPerValue; ++i) {
      const int value = i / kUpdatesPerValue;
      values[value] = fmaf(values[(value + 1) % Live], coupling(value), values[value]);
    }
  }

  uint32_t digest = 0;
#pragma unroll
  for (int i = 0; i < Live; ++i) digest += __float_as_uint(values[i]);
  digests[thread_index()] = digest;
}

template <int Live, int... Budgets>
auto with_budget(Variant variant) {
  return dispatch<Budgets...>(variant.budget, [=](auto budget) {
    constexpr int kBudget = budget();
    return dispatch<false, true>(variant.chase, [=](auto chase) {
      return variant.to_shared ? kernel_of<rotate<chase(), Live, kBudget, kCanSpillToShared>>()
                               : kernel_of<rotate<chase(), Live, kBudget, false>>();
    });
  });
}

Kernel<const float*, const uint32_t*, uint32_t*, Schedule> keep_live(Variant variant) {
  return dispatch<72, 120>(variant.live, [=](auto live) {
    if constexpr (live() == 72) {
      return with_budget<72, 128, 80, 64, 48, 40, 32>(variant);
    } else {
      return with_budget<120, 255, 128, 80, 64>(variant);
    }
  });
}

bool can_spill_to_shared() { return kCanSpillToShared; }

}  // namespace warpgauge::kernels::spill
