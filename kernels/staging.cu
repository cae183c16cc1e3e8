#include "common.cuh"
#include "staging.hpp"

namespace warpgauge::kernels::staging {

// Where a tile keeps the word of that row and column. A column of the plain tile is all one bank.
template <Via Route>
__device__ int slot(int row, int column) {
  if (Route == Via::padded) return row * (kTile + 1) + column;
  return row * kTile + (Route == Via::swizzled ? column ^ row : column);
}

template <bool Transpose, Via Route>
__global__ void __launch_bounds__(kThreads)
    move(const uint32_t* __restrict__ source, uint32_t* __restrict__ target, uint32_t rows,
         uint32_t columns) {
  const uint32_t top = blockIdx.x / (columns / kTile) * kTile;
  const uint32_t left = blockIdx.x % (columns / kTile) * kTile;
  const int x = threadIdx.x % kTile;
  const auto each_row = [](auto visit) {
#pragma unroll
    for (int k = 0; k < kWordsPerThread; ++k) visit(threadIdx.x / kTile + k * (kThreads / kTile));
  };
  const auto from = [&](int row, int column) { return (top + row) * columns + left + column; };
  const auto to = [&](int row, int column) {
    return Transpose ? (left + column) * rows + top + row : from(row, column);
  };

  if constexpr (Route == Via::registers) {
    each_row([&](int y) { target[to(y, x)] = source[from(y, x)]; });
  } else {
    __shared__ uint32_t tile[kTile * (kTile + (Route == Via::padded))];
    each_row([&](int y) { tile[slot<Route>(y, x)] = source[from(y, x)]; });
    __syncthreads();
    each_row([&](int y) {
      // A transpose reads the tile by column, so that its stores are neighbours too.
      const int row = Transpose ? x : y;
      const int column = Transpose ? y : x;
      target[to(row, column)] = tile[slot<Route>(row, column)];
    });
  }
}

Kernel<const uint32_t*, uint32_t*, uint32_t, uint32_t> move_matrix(bool transpose, Via via) {
  if (!transpose) {
    return dispatch<Via::registers, Via::tile>(
        via, [](auto route) { return kernel_of<move<false, route()>>(); });
  }
  return dispatch<Via::registers, Via::tile, Via::padded, Via::swizzled>(
      via, [](auto route) { return kernel_of<move<true, route()>>(); });
}

}  // namespace warpgauge::kernels::staging
