// One tiled loop, six ways. Each rung adds one idea to the one before.
#include "async_copy.cuh"
#include "common.cuh"
#include "prefetch.hpp"

// Every rung gets the same register budget, which lets all of them reach full occupancy.
#define RUNG __global__ void __launch_bounds__(kThreads, resident_blocks(kMaxBlocksPerSm, kThreads))

namespace warpgauge::kernels::prefetch {

// This thread's part of its block's tile `k`.
__device__ const float4* source(const float* data, uint32_t k) {
  return reinterpret_cast<const float4*>(data) + (k * gridDim.x * kThreads + thread_index());
}

__device__ uint32_t partner() { return threadIdx.x ^ kPartner; }

__device__ uint32_t bit_sum(float4 v) {
  return __float_as_uint(v.x) + __float_as_uint(v.y) + __float_as_uint(v.z) + __float_as_uint(v.w);
}

__device__ uint32_t work(float4 v, Schedule schedule) {
  uint32_t left = schedule.work;
#pragma unroll 1
  do {
#pragma unroll
    for (int i = 0; i < kWorkStep / kFloatsPerThread; ++i) {
      v.x = fmaf(v.x, schedule.scale, schedule.shift);
      v.y = fmaf(v.y, schedule.scale, schedule.shift);
      v.z = fmaf(v.z, schedule.scale, schedule.shift);
      v.w = fmaf(v.w, schedule.scale, schedule.shift);
    }
  } while ((left -= kWorkStep) > 0);
  return bit_sum(v);
}

// The first bound: no barrier and no work, with as many tiles in flight as the deepest rung holds.
RUNG load_only(const float* __restrict__ data, uint32_t* sums, Schedule schedule) {
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t k = 0; k < schedule.tiles; k += kMaxStages) {
    float4 loaded[kMaxStages];
#pragma unroll
    for (int i = 0; i < kMaxStages; ++i) loaded[i] = *source(data, k + i);
    for (const float4 v : loaded) sum += bit_sum(v);
  }
  sums[thread_index()] = sum;
}

// The second bound: the work on a tile that is already there.
RUNG compute_only(const float* __restrict__ data, uint32_t* sums, Schedule schedule) {
  __shared__ float4 tile[kThreads];
  tile[threadIdx.x] = *source(data, 0);
  __syncthreads();
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t k = 0; k < schedule.tiles; ++k) {
    float4 v;  // read as volatile, or the work would be done once, before the loop
    asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
                 : "r"(shared_address(tile + partner()))
                 : "memory");
    sum += work(v, schedule);
  }
  sums[thread_index()] = sum;
}

// Load, wait, work, wait.
RUNG plain(const float* __restrict__ data, uint32_t* sums, Schedule schedule) {
  __shared__ float4 tile[kThreads];
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t k = 0; k < schedule.tiles; ++k) {
    tile[threadIdx.x] = *source(data, k);
    __syncthreads();
    sum += work(tile[partner()], schedule);
    __syncthreads();
  }
  sums[thread_index()] = sum;
}

// A second buffer saves a barrier. The store still waits for its load before the work begins.
RUNG double_buffer(const float* __restrict__ data, uint32_t* sums, Schedule schedule) {
  __shared__ float4 tiles[2][kThreads];
  tiles[0][threadIdx.x] = *source(data, 0);
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t k = 0; k < schedule.tiles; ++k) {
    __syncthreads();
    if (k + 1 < schedule.tiles) tiles[(k + 1) % 2][threadIdx.x] = *source(data, k + 1);
    sum += work(tiles[k % 2][partner()], schedule);
  }
  sums[thread_index()] = sum;
}

// The compiler may move a plain load down to its use, which undoes a prefetch. Not so this one.
__device__ float4 pinned_load(const float4* address) {
  float4 v;
  asm volatile("ld.global.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
               : "l"(address)
               : "memory");
  return v;
}

// The next tile waits in registers during the work, and is stored after it.
template <bool Pinned>
RUNG register_prefetch(const float* __restrict__ data, uint32_t* sums, Schedule schedule) {
  __shared__ float4 tiles[2][kThreads];
  tiles[0][threadIdx.x] = *source(data, 0);
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t k = 0; k < schedule.tiles; ++k) {
    __syncthreads();
    const float4* ahead = source(data, min(k + 1, schedule.tiles - 1));
    const float4 next = Pinned ? pinned_load(ahead) : *ahead;
    sum += work(tiles[k % 2][partner()], schedule);
    tiles[(k + 1) % 2][threadIdx.x] = next;
  }
  sums[thread_index()] = sum;
}

// Copies go straight to shared memory, so Stages - 1 tiles can be in flight without registers.
template <int Stages>
RUNG cp_async(const float* __restrict__ data, uint32_t* sums, Schedule schedule) {
#if __CUDA_ARCH__ >= 800
  __shared__ float4 tiles[Stages][kThreads];
  const auto fetch = [&](uint32_t k) {
    if (k < schedule.tiles) copy_async(&tiles[k % Stages][threadIdx.x], source(data, k));
    commit_copies();
  };
  for (int k = 0; k < Stages - 1; ++k) fetch(k);
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t k = 0; k < schedule.tiles; ++k) {
    wait_for_copies<Stages - 2>();
    __syncthreads();
    fetch(k + Stages - 1);
    sum += work(tiles[k % Stages][partner()], schedule);
  }
  sums[thread_index()] = sum;
#endif
}

// One thread asks the copy engine for the whole tile.
template <int Stages>
RUNG tma(const float* __restrict__ data, uint32_t* sums, Schedule schedule) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(128) float4 tiles[Stages][kThreads];
  __shared__ BulkCopyBarrier arrived[Stages];
  const auto fetch = [&](uint32_t k) {
    if (threadIdx.x == 0 && k < schedule.tiles) {
      arrived[k % Stages].start_copy(tiles[k % Stages], source(data, k), kTileBytes);
    }
  };
  if (threadIdx.x == 0) {
    for (auto& barrier : arrived) barrier.initialise();
  }
  __syncthreads();
  for (int k = 0; k < Stages - 1; ++k) fetch(k);
  uint32_t sum = 0;
#pragma unroll 1
  for (uint32_t k = 0; k < schedule.tiles; ++k) {
    arrived[k % Stages].wait(k / Stages);
    __syncthreads();
    fetch(k + Stages - 1);
    sum += work(tiles[k % Stages][partner()], schedule);
  }
  sums[thread_index()] = sum;
#endif
}

Kernel<const float*, uint32_t*, Schedule> tiled_loop(Rung rung, int stages) {
  if (rung == Rung::load_only) return kernel_of<load_only>();
  if (rung == Rung::compute_only) return kernel_of<compute_only>();
  if (rung == Rung::plain) return kernel_of<plain>();
  if (rung == Rung::double_buffer) return kernel_of<double_buffer>();
  if (rung == Rung::register_prefetch) return kernel_of<register_prefetch<false>>();
  if (rung == Rung::register_pinned) return kernel_of<register_prefetch<true>>();
  return dispatch<2, 3, 4>(stages, [=](auto depth) {
    return rung == Rung::tma ? kernel_of<tma<depth()>>() : kernel_of<cp_async<depth()>>();
  });
}

}  // namespace warpgauge::kernels::prefetch
