// Slow kernels, NAME_slow, each with one fault and a mended form, NAME_mended. A comment marks
// the faulty line and gives the kind of diagnosis that it should get.
// Usage: pairs [LAUNCHES]
//
// The two forms share no device function, so that each line belongs to one kernel. The data is much
// larger than L2, and every mended kernel has at least 16 bytes in flight per thread: with fewer,
// advice about it would not be false.
#include <cstring>

#include "support.cuh"

constexpr int kSide = 8192;
constexpr int kCount = kSide * kSide;
constexpr int kThreads = 256;

using In = const float* __restrict__;
using Out = float* __restrict__;

// This thread's first element, where each has `each` of them, kThreads apart.
__device__ int first(int each) { return blockIdx.x * kThreads * each + threadIdx.x; }

// A store down a column.
__global__ void transpose_slow(In in, Out out) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int k = 0; k < 32; k += 8) {
    const float value = in[(y + k) * kSide + x];
    out[x * kSide + y + k] = value;  // fault: uncoalesced
  }
}
__global__ void transpose_mended(In in, Out out) {
  __shared__ float tile[32][33];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int k = 0; k < 32; k += 8) tile[y + k][x] = in[(top + y + k) * kSide + left + x];
  __syncthreads();
  for (int k = 0; k < 32; k += 8) out[(left + y + k) * kSide + top + x] = tile[x][y + k];
}

// A thread for each row, where a warp should have one. Every byte that is fetched is used.
constexpr int kRow = 256;
__global__ void row_sums_slow(In in, Out out) {
  const int row = first(1);
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < kRow; ++k) sum += in[row * kRow + k];  // fault: uncoalesced
  out[row] = sum;
}
__global__ void row_sums_mended(In in, Out out) {
  const int row = first(1) / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = 0; k < kRow; k += 32) sum += in[row * kRow + k + lane];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (lane == 0) out[row] = sum;
}

// One field of an array of structures. Three quarters of what is fetched is never used.
struct Particle {
  float mass, x, y, z;
};
constexpr int kParticles = kCount / 4;
__global__ void field_slow(const Particle* __restrict__ particles, Out out) {
  for (int k = 0; k < 4; ++k) {
    const float mass = particles[first(4) + k * kThreads].mass;  // fault: uncoalesced
    out[first(4) + k * kThreads] = 2 * mass;
  }
}
__global__ void field_mended(In masses, Out out) {
  for (int k = 0; k < 4; ++k) out[first(4) + k * kThreads] = 2 * masses[first(4) + k * kThreads];
}

// A store down a column of shared memory, of degree 32, mended by a swizzle.
__global__ void tile_slow(In in, Out out) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int k = 0; k < 32; k += 8) {
    const float value = in[(top + y + k) * kSide + left + x];
    tile[x][y + k] = value;  // fault: bank_conflict
  }
  __syncthreads();
  for (int k = 0; k < 32; k += 8) out[(left + y + k) * kSide + top + x] = tile[y + k][x];
}
__global__ void tile_mended(In in, Out out) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int k = 0; k < 32; k += 8) tile[x][(y + k) ^ x] = in[(top + y + k) * kSide + left + x];
  __syncthreads();
  for (int k = 0; k < 32; k += 8) out[(left + y + k) * kSide + top + x] = tile[y + k][x ^ (y + k)];
}

// A sliding sum over 32-byte records in shared memory, of degree 8.
constexpr int kCells = 4 * kThreads;
__global__ void window_slow(In in, Out out) {
  __shared__ float cells[kCells][8];
  for (int k = 0; k < kCells; k += kThreads) cells[threadIdx.x + k][0] = in[first(4) + k];
  __syncthreads();
  for (int k = 0; k < kCells; k += kThreads) {
    float sum = 0;
    for (int tap = 0; tap < 8; ++tap) {
      sum += cells[(threadIdx.x + k + tap) % kCells][0];  // fault: bank_conflict
    }
    out[first(4) + k] = sum;
  }
}
__global__ void window_mended(In in, Out out) {
  __shared__ float cells[kCells];
  for (int k = 0; k < kCells; k += kThreads) cells[threadIdx.x + k] = in[first(4) + k];
  __syncthreads();
  for (int k = 0; k < kCells; k += kThreads) {
    float sum = 0;
    for (int tap = 0; tap < 8; ++tap) sum += cells[(threadIdx.x + k + tap) % kCells];
    out[first(4) + k] = sum;
  }
}

// A reduction with interleaved addresses. DRAM is the busiest, but warps wait for the conflicts.
__global__ void reduce_slow(const float4* in, Out out) {
  __shared__ double sums[kThreads];
  const float4 v = in[first(1)];
  sums[threadIdx.x] = v.x + v.y + v.z + v.w;
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const int at = 2 * step * threadIdx.x;
    if (at < blockDim.x) sums[at] += sums[at + step];  // fault: bank_conflict
  }
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<float>(sums[0]);
}
__global__ void reduce_mended(const float4* in, Out out) {
  __shared__ double sums[kThreads];
  const float4 v = in[first(1)];
  sums[threadIdx.x] = v.x + v.y + v.z + v.w;
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<float>(sums[0]);
}

// A local array whose index depends on the data, mended by packing it into a register.
__global__ void mode_slow(In in, Out out) {
  int counts[8] = {};
#pragma unroll
  for (int k = 0; k < 16; ++k) {
    const int bin = static_cast<int>(in[first(16) + k * kThreads]);
    ++counts[bin];  // fault: local_memory
  }
  int most = 0;
  for (int bin = 0; bin < 8; ++bin) most = max(most, counts[bin]);
  out[first(1)] = static_cast<float>(most);
}
__global__ void mode_mended(In in, Out out) {
  unsigned long long counts = 0;
#pragma unroll
  for (int k = 0; k < 16; ++k) counts += 1ULL << 8 * static_cast<int>(in[first(16) + k * kThreads]);
  int most = 0;
  for (int bin = 0; bin < 8; ++bin) most = max(most, static_cast<int>(counts >> 8 * bin & 0xff));
  out[first(1)] = static_cast<float>(most);
}

// A local array in a loop that is not unrolled. All lanes use the same index.
__global__ void scan_slow(In in, Out out) {
  float v[16];
#pragma unroll
  for (int k = 0; k < 16; ++k) v[k] = in[first(16) + k * kThreads];
  for (int pass = 0; pass < 6; ++pass) {
#pragma unroll 1
    for (int k = 1; k < 16; ++k) v[k] += v[k - 1];  // fault: local_memory
  }
#pragma unroll
  for (int k = 0; k < 16; ++k) out[first(16) + k * kThreads] = v[k];
}
__global__ void scan_mended(In in, Out out) {
  float v[16];
#pragma unroll
  for (int k = 0; k < 16; ++k) v[k] = in[first(16) + k * kThreads];
  for (int pass = 0; pass < 6; ++pass) {
#pragma unroll
    for (int k = 1; k < 16; ++k) v[k] += v[k - 1];
  }
#pragma unroll
  for (int k = 0; k < 16; ++k) out[first(16) + k * kThreads] = v[k];
}

// Spills: 64 live values in 32 registers, in a loop that has no other access.
__global__ void __maxnreg__(32) mix_slow(In in, Out out) {
  float v[64];
#pragma unroll
  for (int k = 0; k < 64; ++k) v[k] = in[first(64) + k * kThreads];
#pragma unroll 1
  for (int round = 0; round < 8; ++round) {
#pragma unroll
    for (int k = 0; k < 64; ++k) v[k] += v[(k + 1) % 64];  // fault: local_memory
  }
#pragma unroll
  for (int k = 0; k < 64; ++k) out[first(64) + k * kThreads] = v[k];
}
__global__ void mix_mended(In in, Out out) {
  float v[64];
#pragma unroll
  for (int k = 0; k < 64; ++k) v[k] = in[first(64) + k * kThreads];
#pragma unroll 1
  for (int round = 0; round < 8; ++round) {
#pragma unroll
    for (int k = 0; k < 64; ++k) v[k] += v[(k + 1) % 64];
  }
#pragma unroll
  for (int k = 0; k < 64; ++k) out[first(64) + k * kThreads] = v[k];
}

// Spills in a loop that also loads, and that a quarter of each warp leaves early.
constexpr int kTaps = 48;
__global__ void __maxnreg__(32) taps_slow(const float4* in, Out out) {
  float sums[kTaps] = {};
#pragma unroll 1
  for (int k = 0; k < (threadIdx.x % 32 < 8 ? 7 : 8); ++k) {
    const float4 v = in[first(8) + k * kThreads];
    const float all = v.x + v.y + v.z + v.w;
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) sums[tap] += all * (tap + 2);  // fault: local_memory
  }
  float most = 0;
  for (const float sum : sums) most = fmaxf(most, sum);
  out[first(1)] = most;
}
__global__ void taps_mended(const float4* in, Out out) {
  float sums[kTaps] = {};
  float4 loaded[8];
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    loaded[k] = k < 7 || threadIdx.x % 32 >= 8 ? in[first(8) + k * kThreads] : float4{};
  }
#pragma unroll
  for (const float4 v : loaded) {
    const float all = v.x + v.y + v.z + v.w;
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) sums[tap] += all * (tap + 2);
  }
  float most = 0;
  for (const float sum : sums) most = fmaxf(most, sum);
  out[first(1)] = most;
}

// One byte in flight per thread, although the launch fills the GPU.
__global__ void invert_slow(const unsigned char* in, unsigned char* out) {
#pragma unroll 1
  for (int k = 0; k < 16; ++k) {
    const unsigned char byte = in[first(16) + k * kThreads];  // fault: too_few_bytes_in_flight
    out[first(16) + k * kThreads] = ~byte;
  }
}
__global__ void invert_mended(const uint4* in, uint4* out) {
  const uint4 v = in[first(1)];
  out[first(1)] = {~v.x, ~v.y, ~v.z, ~v.w};
}

// A thread for each byte, so that a warp ends almost as soon as it has started.
__global__ void flip_slow(const unsigned char* in, unsigned char* out) {  // fault: too_many_blocks
  out[first(1)] = in[first(1)] ^ 1;
}
__global__ void flip_mended(const uint4* in, uint4* out) {
  constexpr unsigned kOnes = 0x01010101;
  const uint4 v = in[first(1)];
  out[first(1)] = {v.x ^ kOnes, v.y ^ kOnes, v.z ^ kOnes, v.w ^ kOnes};
}

// Good code, launched with too few blocks to reach most of the SMs.
constexpr int kFewBlocks = 16;
__global__ void scale_slow(const float4* __restrict__ in, float4* out) {  // fault: small_launch
#pragma unroll 4
  for (int i = blockIdx.x * 1024 + threadIdx.x; i < kCount / 4; i += kFewBlocks * 1024) {
    const float4 v = in[i];
    out[i] = {3 * v.x, 3 * v.y, 3 * v.z, 3 * v.w};
  }
}
__global__ void scale_mended(const float4* in, float4* out) {
  const float4 v = in[first(1)];
  out[first(1)] = {3 * v.x, 3 * v.y, 3 * v.z, 3 * v.w};
}

// Every thread adds to one of eight counters. The mended blocks are few, or they would contend too.
__global__ void tally_slow(In in, unsigned* out) {
  atomicAdd(&out[static_cast<int>(in[first(1)])], 1);  // fault: atomic_contention
}
__global__ void tally_mended(const float4* in, unsigned* out) {
  __shared__ unsigned counts[8];
  if (threadIdx.x < 8) counts[threadIdx.x] = 0;
  __syncthreads();
  for (int k = 0; k < 16; ++k) {
    const float4 four = in[first(16) + k * kThreads];
    for (const float bin : {four.x, four.y, four.z, four.w})
      atomicAdd(&counts[static_cast<int>(bin)], 1);
  }
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(&out[threadIdx.x], counts[threadIdx.x]);
}

// Each lane looks up entries of its own.
__constant__ float constant_table[256] = {1, 2, 3};
__device__ float global_table[256] = {1, 2, 3};
__global__ void lookup_slow(In in, Out out) {
  for (int k = 0; k < 8; ++k) {
    const int entry = static_cast<int>(in[first(8) + k * kThreads]) + threadIdx.x % 32;
    out[first(8) + k * kThreads] = constant_table[entry];  // fault: divergent_constant
  }
}
__global__ void lookup_mended(In in, Out out) {
  for (int k = 0; k < 8; ++k) {
    const int entry = static_cast<int>(in[first(8) + k * kThreads]) + threadIdx.x % 32;
    out[first(8) + k * kThreads] = __ldg(&global_table[entry]);
  }
}

// A sum that lives in global memory, since the compiler must allow for `out` being part of `in`.
__global__ void running_slow(const float* in, float* out) {
  out[first(1)] = 0;
  for (int k = 0; k < 32; ++k) out[first(1)] += in[first(32) + k * kThreads];  // fault: no_reuse
}
__global__ void running_mended(const float* in, float* out) {
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += in[first(32) + k * kThreads];
  out[first(1)] = sum;
}

// Arithmetic in large blocks, a few more of them than the GPU holds at once.
__global__ void churn_slow(In in, Out out) {  // fault: partial_wave
  float value = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int k = 0; k < 8192; ++k) value = 0.5F * value + 1;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
__global__ void churn_mended(const float2* in, float2* out) {
  float2 two = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int k = 0; k < 8192; ++k) two = {0.5F * two.x + 1, 0.5F * two.y + 1};
  out[blockIdx.x * blockDim.x + threadIdx.x] = two;
}

template <typename Input, typename Output>
struct Launch {
  void (*kernel)(const Input*, Output*);
  dim3 grid, block;
  const float* in;
};
template <typename Input, typename Output>
Launch<Input, Output> launch(void (*kernel)(const Input*, Output*), const float* in, dim3 grid,
                             dim3 block = kThreads) {
  return {kernel, grid, block, in};
}

class Runner {
 public:
  explicit Runner(int launches) : launches_(launches) {}

  // Runs both forms, and ends the program unless they write the same.
  template <typename Slow, typename Mended>
  void pair(const char* name, const Slow& slow, const Mended& mended) {
    run(slow, slow_output_);
    run(mended, mended_output_);
    if (std::memcmp(slow_output_.data(), mended_output_.data(), kBytes) == 0) return;
    std::fprintf(stderr, "%s_slow and %s_mended disagree.\n", name, name);
    std::exit(1);
  }

 private:
  template <typename Input, typename Output>
  void run(const Launch<Input, Output>& form, std::vector<float>& output) {
    check(cudaMemset(out_, 0xff, kBytes));
    for (int i = 0; i < launches_; ++i) {
      form.kernel<<<form.grid, form.block>>>(reinterpret_cast<const Input*>(form.in),
                                             reinterpret_cast<Output*>(out_));
    }
    check(cudaGetLastError());
    check(cudaMemcpy(output.data(), out_, kBytes, cudaMemcpyDeviceToHost));
  }

  static constexpr size_t kBytes = kCount * sizeof(float);
  int launches_;
  float* out_ = allocate<float>(kCount);
  std::vector<float> slow_output_ = std::vector<float>(kCount), mended_output_ = slow_output_;
};

int main(int argc, char** argv) {
  const std::vector<float> numbers = small_numbers(kCount);
  std::vector<float> first_fields(kParticles);
  for (int i = 0; i < kParticles; ++i) first_fields[i] = numbers[4 * i];
  const float *in = upload(numbers), *masses = upload(first_fields);
  const dim3 tiles(kSide / 32, kSide / 32), rows(32, 8);
  const auto blocks = [](int each) { return dim3(kCount / kThreads / each); };

  Runner runner(argc > 1 ? std::atoi(argv[1]) : 20);
  runner.pair("transpose", launch(transpose_slow, in, tiles, rows),
              launch(transpose_mended, in, tiles, rows));
  runner.pair("row_sums", launch(row_sums_slow, in, blocks(kRow)),
              launch(row_sums_mended, in, blocks(kRow / 32)));
  runner.pair("field", launch(field_slow, in, blocks(16)),
              launch(field_mended, masses, blocks(16)));
  runner.pair("tile", launch(tile_slow, in, tiles, rows), launch(tile_mended, in, tiles, rows));
  runner.pair("window", launch(window_slow, in, blocks(4)), launch(window_mended, in, blocks(4)));
  runner.pair("reduce", launch(reduce_slow, in, blocks(4)), launch(reduce_mended, in, blocks(4)));
  runner.pair("mode", launch(mode_slow, in, blocks(16)), launch(mode_mended, in, blocks(16)));
  runner.pair("scan", launch(scan_slow, in, blocks(16)), launch(scan_mended, in, blocks(16)));
  runner.pair("mix", launch(mix_slow, in, blocks(64)), launch(mix_mended, in, blocks(64)));
  runner.pair("taps", launch(taps_slow, in, blocks(32)), launch(taps_mended, in, blocks(32)));
  runner.pair("invert", launch(invert_slow, in, blocks(4)), launch(invert_mended, in, blocks(4)));
  runner.pair("flip", launch(flip_slow, in, 4 * kCount / kThreads),
              launch(flip_mended, in, blocks(4)));
  runner.pair("scale", launch(scale_slow, in, kFewBlocks, 1024),
              launch(scale_mended, in, blocks(4)));
  runner.pair("tally", launch(tally_slow, in, blocks(1)), launch(tally_mended, in, blocks(64)));
  runner.pair("lookup", launch(lookup_slow, in, blocks(8)), launch(lookup_mended, in, blocks(8)));
  runner.pair("running", launch(running_slow, in, blocks(32)),
              launch(running_mended, in, blocks(32)));
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0));
  const int just_over_a_wave =
      gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / 1024) + 4;
  runner.pair("churn", launch(churn_slow, in, just_over_a_wave, 1024),
              launch(churn_mended, in, 4 * just_over_a_wave, 128));
  std::puts("In all pairs, both forms agree.");
}
