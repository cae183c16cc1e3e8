// Each node holds the very address of the next, so a hop is one load and no arithmetic.
#include "chase.cuh"
#include "latency.hpp"

namespace warpgauge::kernels::latency {

template <typename Hop>
__device__ void chase(uint32_t base, int node_bytes, Hop hop, uint32_t* ends, uint64_t* cycles,
                      uint32_t rounds) {
  cycles[blockIdx.x] = time_hops<rings::kHopsPerRound>(
      base + node_at(blockIdx.x) * node_bytes, kNodes, rounds, hop,
      [&](uint32_t at) { ends[blockIdx.x] = (at - base) / node_bytes; });
}

template <typename Store>
__device__ void link_words(uint32_t base, const uint32_t* next, Store store) {
#pragma unroll 2
  for (int i = 0; i < kNodes; ++i) store(base + i * kWordBytes, base + next[i] * kWordBytes);
}

__global__ void in_registers(uint32_t multiplier, uint32_t* ends, uint64_t* cycles,
                             uint32_t rounds) {
  // threadIdx.x is 0, but keeps the chain out of the uniform registers, which are slower.
  multiplier += threadIdx.x;
  const auto hop = [=](uint32_t x) { return x * multiplier + 1; };
  chase(0, 1, hop, ends, cycles, rounds);
}

__global__ void in_shared(const uint32_t* next, uint32_t* ends, uint64_t* cycles, uint32_t rounds) {
  __shared__ uint32_t nodes[kNodes];
  link_words(shared_address(nodes), next, [](uint32_t at, uint32_t to) {
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(at), "r"(to));
  });
  const auto hop = [](uint32_t at) {
    asm volatile("ld.shared.u32 %0, [%0];" : "+r"(at));
    return at;
  };
  chase(shared_address(nodes), kWordBytes, hop, ends, cycles, rounds);
}

__global__ void in_local(const uint32_t* next, uint32_t* ends, uint64_t* cycles, uint32_t rounds) {
  uint32_t nodes[kNodes];
  link_words(local_address(nodes), next,
             [](uint32_t at, uint32_t to) { store_local<1>(at, {to}); });
  const auto hop = [](uint32_t at) { return load_local<1>(at).words[0]; };
  chase(local_address(nodes), kWordBytes, hop, ends, cycles, rounds);
}

__global__ void in_local_by_index(const uint32_t* next, uint32_t* ends, uint64_t* cycles,
                                  uint32_t rounds) {
  uint32_t nodes[kNodes];
#pragma unroll 2
  for (int i = 0; i < kNodes; ++i) nodes[i] = next[i];
  const auto hop = [&](uint32_t index) { return nodes[index]; };
  chase(0, 1, hop, ends, cycles, rounds);
}

__constant__ uint32_t constant_nodes[kNodes];

__global__ void in_constant(const uint32_t*, uint32_t* ends, uint64_t* cycles, uint32_t rounds) {
  const auto hop = [](uint32_t at) {
    return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(constant_nodes) + at);
  };
  chase(threadIdx.x, kWordBytes, hop, ends, cycles, rounds);  // 0, as in in_registers
}

__global__ void in_texture(Texture2d next, uint32_t* ends, uint64_t* cycles, uint32_t rounds) {
  // Integer coordinates, which tex2D() lacks: a conversion would be part of the chain.
  const auto hop = [=](uint32_t at) {
    asm volatile("{ .reg .u32 g, b, a; tex.2d.v4.u32.s32 {%0, g, b, a}, [%1, {%0, %2}]; }"
                 : "+r"(at)
                 : "l"(next.object), "r"(0));
    return at;
  };
  chase(0, 1, hop, ends, cycles, rounds);
}

cudaError_t fill_constant(cudaStream_t stream, const uint32_t* next_offsets) {
  return cudaMemcpyToSymbolAsync(constant_nodes, next_offsets, sizeof constant_nodes, 0,
                                 cudaMemcpyDeviceToDevice, stream);
}

ChaseThrough<uint32_t> chase_registers() { return kernel_of<in_registers>(); }
Chase chase_constant() { return kernel_of<in_constant>(); }
ChaseThrough<Texture2d> chase_texture() { return kernel_of<in_texture>(); }
Chase chase_shared() { return kernel_of<in_shared>(); }
Chase chase_local() { return kernel_of<in_local>(); }
Chase chase_local_by_index() { return kernel_of<in_local_by_index>(); }

}  // namespace warpgauge::kernels::latency
