// Each thread counts its share of the samples in eight bins of its own.
constexpr int kBins = 8;

__global__ void histogram(const unsigned char* samples, int count, unsigned* totals) {
  unsigned bins[kBins] = {};
  const int threads = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += threads) {
    const int bin = samples[i] / (256 / kBins);
    // Registers have no addresses. An index that is known only at run time puts the whole array
    // into local memory.
    ++bins[bin];
  }
#pragma unroll
  for (int b = 0; b < kBins; ++b) atomicAdd(&totals[b], bins[b]);
}
