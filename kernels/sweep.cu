#include "async_copy.cuh"
#include "sweep.hpp"

namespace warpgauge::kernels::sweep {

template <Hint How, typename Element>
__device__ Element load(const Element* from) {
  if (How == Hint::cg) return __ldcg(from);
  if (How == Hint::cs) return __ldcs(from);
  if (How == Hint::lu) return __ldlu(from);
  if (How == Hint::cv) return __ldcv(from);
  if (How == Hint::nc) return __ldg(from);
  return *from;
}

__device__ uint32_t sum_of(uint2 v) { return v.x + v.y; }
__device__ uint32_t sum_of(uint4 v) { return v.x + v.y + v.z + v.w; }

// This thread's share of a tile, with all its loads in flight together.
template <Hint How, typename Element = uint4>
__device__ uint32_t sum_tile(const uint32_t* data, uint32_t tile) {
  constexpr uint32_t kElements = kTileBytes / sizeof(Element);
  const Element* first = reinterpret_cast<const Element*>(data) + (tile * kElements + threadIdx.x);
  Element elements[kElements / kThreads];
#pragma unroll
  for (int k = 0; k < kElements / kThreads; ++k) elements[k] = load<How>(first + k * kThreads);
  uint32_t sum = 0;
  for (const Element element : elements) sum += sum_of(element);
  return sum;
}

template <typename Visit>
__device__ void for_each_tile(Route route, Visit visit) {
  uint32_t tile = blockIdx.x * route.spacing % route.tiles;
#pragma unroll 1
  for (uint32_t round = 0; round < route.rounds; ++round) {
    visit(tile);
    tile = tile + 1 == route.tiles ? 0 : tile + 1;
  }
}

template <Hint How, typename Element>
__global__ void read_tiles(const uint32_t* data, uint32_t* sums, Route route) {
  uint32_t sum = 0;
  for_each_tile(route, [&](uint32_t tile) { sum += sum_tile<How, Element>(data, tile); });
  store_block_sum(sum, sums);
}

__global__ void read_tile_by_tma(const uint32_t* data, uint32_t* sums, Route route,
                                 uint32_t copy_bytes) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(kLineBytes) uint32_t tile[kTileBytes / kWordBytes];
  __shared__ BulkCopyBarrier barrier;
  if (threadIdx.x == 0) {
    data += blockIdx.x * route.spacing % route.tiles * (kTileBytes / kWordBytes);
    barrier.initialise();
    barrier.expect(kTileBytes);
    for (uint32_t word = 0; word < kTileBytes / kWordBytes; word += copy_bytes / kWordBytes) {
      barrier.copy(tile + word, data + word, copy_bytes);
    }
  }
  __syncthreads();
  barrier.wait(0);
  store_block_sum(sum_tile<Hint::none>(tile, 0), sums);
#endif
}

__global__ void write_tiles(uint32_t* target, Route route, uint32_t seed) {
  for_each_tile(route, [&](uint32_t tile) {
#pragma unroll
    for (int k = 0; k < kTileVectors / kThreads; ++k) {
      const uint32_t vector = k * kThreads + threadIdx.x;
      const uint32_t word = 4 * vector * seed;
      reinterpret_cast<uint4*>(target)[tile * kTileVectors + vector] = {
          word, word + seed, word + 2 * seed, word + 3 * seed};
    }
  });
}

template <Hint How>
__global__ void read_both(const uint32_t* table, uint32_t table_tiles, const uint32_t* stream,
                          uint32_t stream_tiles, uint32_t* sums) {
  uint32_t sum = sum_tile<Hint::none>(table, blockIdx.x % table_tiles);
  for_each_tile({stream_tiles, kStreamTilesPerTableTile, kStreamTilesPerTableTile},
                [&](uint32_t tile) { sum += sum_tile<How>(stream, tile); });
  store_block_sum(sum, sums);
}

Read read() { return kernel_of<read_tiles<Hint::none, uint4>>(); }
Read read_past_l1() { return kernel_of<read_tiles<Hint::cg, uint4>>(); }
Read read_by_8_bytes() { return kernel_of<read_tiles<Hint::none, uint2>>(); }

Kernel<const uint32_t*, uint32_t*, Route, uint32_t> read_by_tma() {
  return kernel_of<read_tile_by_tma>();
}

Kernel<uint32_t*, Route, uint32_t> write() { return kernel_of<write_tiles>(); }

Kernel<const uint32_t*, uint32_t, const uint32_t*, uint32_t, uint32_t*> read_table_and_stream(
    Hint hint) {
  return dispatch<Hint::none, Hint::cg, Hint::cs, Hint::lu, Hint::cv, Hint::nc>(
      hint, [](auto how) { return kernel_of<read_both<how()>>(); });
}

}  // namespace warpgauge::kernels::sweep
