#include "coalescing.hpp"
#include "common.cuh"

namespace warpgauge::kernels::coalescing {

template <int Count>
__device__ Vector<Count> counting_from(uint32_t first) {
  Vector<Count> element;
  for (int i = 0; i < Count; ++i) element.words[i] = first + i;
  return element;
}

__device__ uint32_t global_access(int k) {
  return (blockIdx.x * kGlobalAccesses + k) * kGlobalThreads + threadIdx.x;
}

template <int Count, bool Shuffled>
__global__ void __launch_bounds__(kGlobalThreads)
    load(const uint32_t* data, uint32_t* sums, Sweep sweep) {
  Vector<Count> elements[kGlobalAccesses];
#pragma unroll
  for (int k = 0; k < kGlobalAccesses; ++k) {
    const uint32_t word = sweep.first_word(global_access(k), Shuffled);
    elements[k] = *reinterpret_cast<const Vector<Count>*>(data + word);
  }
  uint32_t sum = 0;
  for (const auto& element : elements) sum += element.sum();
  store_block_sum(sum, sums);
}

template <int Count, bool Shuffled>
__global__ void __launch_bounds__(kGlobalThreads) store(uint32_t* data, Sweep sweep) {
#pragma unroll
  for (int k = 0; k < kGlobalAccesses; ++k) {
    const uint32_t word = sweep.first_word(global_access(k), Shuffled) & (sweep.span_words() - 1);
    *reinterpret_cast<Vector<Count>*>(data + word) = counting_from<Count>(stored_value(word));
  }
}

template <int Count, bool Store>
__global__ void __launch_bounds__(kLocalThreads)
    walk_frame(const uint32_t* seeds, const uint32_t* walk, uint32_t* results, uint32_t rounds,
               uint32_t zero) {
  Vector<Count> frame[kLocalWords / Count];
  const uint32_t base = local_address(frame);
  const uint32_t seed = seeds[thread_index()];
#pragma unroll 1
  for (int i = 0; i < kLocalWords; ++i) store_local<1>(base + i * kWordBytes, {seed * (2 * i + 1)});

  // The addresses wait in registers, so that every pattern runs the same few instructions.
  uint32_t addresses[kLocalAccesses];
#pragma unroll
  for (int k = 0; k < kLocalAccesses; ++k) {
    addresses[k] = base + walk[k * kWarpSize + threadIdx.x % kWarpSize] * sizeof frame[0];
  }

  uint32_t result = 0;
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kLocalAccesses; ++k) {
      // An address that might change keeps the access inside the loop.
      const uint32_t address = addresses[k] + round * zero;
      if constexpr (Store) {
        store_local(address, counting_from<Count>(seed + round));
      } else {
        result += load_local<Count>(address).sum();
      }
    }
  }

  if constexpr (Store) {
#pragma unroll 2
    for (int i = 0; i < kLocalWords; ++i) {
      result = result * 31 + load_local<1>(base + i * kWordBytes).words[0];
    }
  }
  results[thread_index()] = result;
}

Kernel<const uint32_t*, uint32_t*, Sweep> global_load(int element_words, bool shuffled) {
  return dispatch<1, 2, 4>(element_words, [=](auto count) {
    return shuffled ? kernel_of<load<count(), true>>() : kernel_of<load<count(), false>>();
  });
}

Kernel<uint32_t*, Sweep> global_store(int element_words, bool shuffled) {
  return dispatch<1, 2, 4>(element_words, [=](auto count) {
    return shuffled ? kernel_of<store<count(), true>>() : kernel_of<store<count(), false>>();
  });
}

Kernel<const uint32_t*, const uint32_t*, uint32_t*, uint32_t, uint32_t> local_walk(
    int element_words, bool store) {
  return dispatch<1, 2, 4>(element_words, [=](auto count) {
    return store ? kernel_of<walk_frame<count(), true>>() : kernel_of<walk_frame<count(), false>>();
  });
}

}  // namespace warpgauge::kernels::coalescing
