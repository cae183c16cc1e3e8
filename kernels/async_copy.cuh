// The PTX behind cp.async (sm_80) and TMA bulk copies (sm_90).
#pragma once

#include "common.cuh"

// Older toolkits know only the cluster form, which costs sm_120 a call into the driver.
#if __CUDACC_VER_MAJOR__ >= 13
#define BULK_COPY_TARGET "shared::cta"
#else
#define BULK_COPY_TARGET "shared::cluster"
#endif

namespace warpgauge::kernels {

__device__ inline void copy_async(float4* shared, const float4* global) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(shared)),
               "l"(global)
               : "memory");
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int StillPending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(StillPending) : "memory");
}

// An mbarrier in shared memory that a tile's bulk copies complete.
struct BulkCopyBarrier {
  uint64_t state;

  __device__ void initialise() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(this)) : "memory");
    // The copy engine does not see ordinary stores without a proxy fence.
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  __device__ void expect(uint32_t bytes) {
    const uint32_t barrier = shared_address(this);
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
  }

  __device__ void copy(void* shared, const void* global, uint32_t bytes) {
    asm volatile(
        "cp.async.bulk." BULK_COPY_TARGET
        ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared_address(shared)),
        "l"(global), "r"(bytes), "r"(shared_address(this))
        : "memory");
  }

  // `phase` counts the times that this barrier has completed before.
  __device__ void wait(uint32_t phase) {
    uint32_t done = 0;
    while (done == 0) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
          "  selp.u32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(shared_address(this)), "r"(phase % 2)
          : "memory");
    }
  }
};

}  // namespace warpgauge::kernels
