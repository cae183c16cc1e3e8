// Each way onto the stack, for `inspect` to tell apart. Compiled by its tests, and never run.
#include <cstdio>

#ifndef LIVE
#define LIVE 48
#endif

__global__ void __launch_bounds__(1024, 2) spills(float* data, int rounds) {
  __shared__ float staged[100];
  staged[threadIdx.x % 100] = data[0];
  __syncthreads();
  float values[LIVE];
#pragma unroll
  for (int i = 0; i < LIVE; ++i) values[i] = data[i] + staged[i];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < LIVE; ++i) values[i] = values[i] * values[(i + 1) % LIVE] + 1;
  }
#pragma unroll
  for (int i = 0; i < LIVE; ++i) data[i] = values[i];
}

__device__ __noinline__ float tree(const float* data, int depth) {
  return depth < 2 ? data[depth] : tree(data, depth - 1) * tree(data, depth - 2) + data[depth];
}

__global__ void recurses(float* data, int depth) { data[0] = tree(data, depth); }

__global__ void prints(const int* data) { printf("%d %d\n", data[0], data[1]); }
