// Each node holds the very address of the next, so a hop is one load and no arithmetic.
#include "chase.cuh"
#include "latency.hpp"

namespace warpgauge::kernels::latency {

template <typename Address, typename Hop>
__device__ void chase(Address base, int node_bytes, Hop hop, const uint32_t* order, uint32_t* ends,
                      uint64_t* cycles, Ring ring) {
  const Address first =
      base + Address{order[uint64_t{blockIdx.x} * ring.nodes / gridDim.x]} * node_bytes;
  cycles[blockIdx.x] =
      time_hops<kHopsPerRound>(first, ring.warm_hops, ring.rounds, hop,
                               [&](Address at) { ends[blockIdx.x] = (at - base) / node_bytes; });
}

__global__ void link(const uint32_t* order, uint64_t* lines, uint32_t nodes) {
  const uint32_t i = thread_index();
  if (i >= nodes) return;
  const auto line = [&](uint32_t k) { return lines + order[k] * (kLineBytes / sizeof *lines); };
  *line(i) = __cvta_generic_to_global(line((i + 1) % nodes));
}

template <typename Store>
__device__ void link_words(uint32_t base, const uint32_t* order, Store store) {
#pragma unroll 2
  for (int i = 0; i < kOnChipNodes; ++i) {
    store(base + order[i] * kWordBytes, base + order[(i + 1) % kOnChipNodes] * kWordBytes);
  }
}

__global__ void in_registers(const uint32_t* order, const uint64_t*, uint32_t* ends,
                             uint64_t* cycles, Ring ring) {
  // threadIdx.x is 0, but keeps the chain out of the uniform registers, which are slower.
  const uint32_t multiplier = ring.nodes + threadIdx.x;
  chase(
      0U, 1, [=](uint32_t x) { return x * multiplier + 1; }, order, ends, cycles, ring);
}

__global__ void in_shared(const uint32_t* order, const uint64_t*, uint32_t* ends, uint64_t* cycles,
                          Ring ring) {
  __shared__ uint32_t nodes[kOnChipNodes];
  link_words(shared_address(nodes), order, [](uint32_t at, uint32_t next) {
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(at), "r"(next));
  });
  const auto hop = [](uint32_t at) {
    asm volatile("ld.shared.u32 %0, [%0];" : "+r"(at));
    return at;
  };
  chase(shared_address(nodes), kWordBytes, hop, order, ends, cycles, ring);
}

__global__ void in_local(const uint32_t* order, const uint64_t*, uint32_t* ends, uint64_t* cycles,
                         Ring ring) {
  uint32_t nodes[kOnChipNodes];
  link_words(local_address(nodes), order,
             [](uint32_t at, uint32_t next) { store_local<1>(at, {next}); });
  const auto hop = [](uint32_t at) { return load_local<1>(at).words[0]; };
  chase(local_address(nodes), kWordBytes, hop, order, ends, cycles, ring);
}

__global__ void in_local_by_index(const uint32_t* order, const uint64_t*, uint32_t* ends,
                                  uint64_t* cycles, Ring ring) {
  uint32_t next[kOnChipNodes];
#pragma unroll 2
  for (int i = 0; i < kOnChipNodes; ++i) next[order[i]] = order[(i + 1) % kOnChipNodes];
  const auto hop = [&](uint32_t index) { return next[index]; };
  chase(0U, 1, hop, order, ends, cycles, ring);
}

template <bool BypassL1>
__global__ void in_global(const uint32_t* order, const uint64_t* lines, uint32_t* ends,
                          uint64_t* cycles, Ring ring) {
  chase(uint64_t{__cvta_generic_to_global(lines)}, kLineBytes, hop_in_global<BypassL1>, order, ends,
        cycles, ring);
}

__constant__ uint32_t constant_nodes[kOnChipNodes];

__global__ void in_constant(const uint32_t* order, const uint64_t*, uint32_t* ends,
                            uint64_t* cycles, Ring ring) {
  const auto hop = [](uint32_t at) {
    return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(constant_nodes) + at);
  };
  chase(threadIdx.x, kWordBytes, hop, order, ends, cycles, ring);  // 0, as in in_registers
}

__global__ void in_texture(const uint32_t* order, const uint64_t*, uint32_t* ends, uint64_t* cycles,
                           Ring ring, Texture2d next) {
  // Integer coordinates, which tex2D() lacks: a conversion would be part of the chain.
  const auto hop = [=](uint32_t at) {
    asm volatile("{ .reg .u32 g, b, a; tex.2d.v4.u32.s32 {%0, g, b, a}, [%1, {%0, %2}]; }"
                 : "+r"(at)
                 : "l"(next.object), "r"(0));
    return at;
  };
  chase(0U, 1, hop, order, ends, cycles, ring);
}

cudaError_t fill_constant(cudaStream_t stream, const uint32_t* next_offsets) {
  return cudaMemcpyToSymbolAsync(constant_nodes, next_offsets, sizeof constant_nodes, 0,
                                 cudaMemcpyDeviceToDevice, stream);
}

Kernel<const uint32_t*, uint64_t*, uint32_t> link_ring() { return kernel_of<link>(); }
Chase chase_registers() { return kernel_of<in_registers>(); }
Chase chase_constant() { return kernel_of<in_constant>(); }
ChaseWith<Texture2d> chase_texture() { return kernel_of<in_texture>(); }
Chase chase_shared() { return kernel_of<in_shared>(); }
Chase chase_local() { return kernel_of<in_local>(); }
Chase chase_local_by_index() { return kernel_of<in_local_by_index>(); }
Chase chase_global(bool bypass_l1) {
  return bypass_l1 ? kernel_of<in_global<true>>() : kernel_of<in_global<false>>();
}

}  // namespace warpgauge::kernels::latency
