#include "planted.hpp"

namespace warpgauge::planted {

using std::uint32_t;

template <Fault Planted>
__global__ void sum(const uint32_t* input, uint32_t* sums, std::uint64_t* cycles, uint32_t rounds) {
  __shared__ uint32_t tile[kThreads];
  const uint32_t thread = blockIdx.x * kThreads + threadIdx.x;
  const bool last = thread == gridDim.x * kThreads - 1;
  if (Planted == Fault::trap && last) __trap();

  uint32_t word = input[thread + (Planted == Fault::overrun && last)];
  if constexpr (Planted == Fault::local_array) {
    uint32_t array[64];
#pragma unroll 1
    for (uint32_t& element : array) element = word;
    word = array[word % 64];
  }
  tile[threadIdx.x ^ 32] = word;
  if (Planted != Fault::race) __syncthreads();
  if (Planted == Fault::race) word = tile[threadIdx.x];

  using Word = std::conditional_t<Planted == Fault::hoisted_loads, uint32_t, volatile uint32_t>;
  Word& slot = tile[threadIdx.x ^ 32];
  uint32_t total = 0;
  const std::uint64_t start = clock64();
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
    for (int i = 0; i < kLoadsPerRound; ++i) total = total * 3 + slot;
  }
  const std::uint64_t elapsed = clock64() - start;
  if (cycles != nullptr && thread == 0) *cycles = elapsed / (Planted == Fault::early_clock ? 2 : 1);

  if (Planted == Fault::unwritten_word && last) return;
  sums[thread] =
      total + (Planted == Fault::wrong_word && last) + (Planted == Fault::race ? word : 0);
}

Kernel<const uint32_t*, uint32_t*, std::uint64_t*, uint32_t> sum_with(Fault fault) {
  return dispatch<Fault::none, Fault::wrong_word, Fault::unwritten_word, Fault::local_array,
                  Fault::hoisted_loads, Fault::early_clock, Fault::trap, Fault::overrun,
                  Fault::race>(fault, [](auto planted) { return kernel_of<sum<planted()>>(); });
}

}  // namespace warpgauge::planted
