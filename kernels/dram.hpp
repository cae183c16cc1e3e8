#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::dram {

inline constexpr int kVectorWords = 4;
inline constexpr int kReadThreads = 512;
inline constexpr int kReadVectors = 4;  // per thread; the other kernels take one

// Parameters: data, one sum per block.
Kernel<const std::uint32_t*, std::uint32_t*> read();
// Parameters: target, value.
Kernel<std::uint32_t*, std::uint32_t> write();
// Parameters: source, target.
Kernel<const std::uint32_t*, std::uint32_t*> copy();
// a = b + scale * c. Parameters: a, b, c, scale.
Kernel<float*, const float*, const float*, float> triad();

inline constexpr std::uint64_t kVendorScratchBytes = 1 << 20;

cudaError_t vendor_read(cudaStream_t stream, const std::uint32_t* data, std::uint32_t* sum,
                        void* scratch, std::uint64_t words);
cudaError_t vendor_write(cudaStream_t stream, void* target, int byte, std::uint64_t bytes);
cudaError_t vendor_copy(cudaStream_t stream, const void* source, void* target, std::uint64_t bytes);
cudaError_t vendor_triad(cudaStream_t stream, float* a, const float* b, const float* c, float scale,
                         std::uint64_t count);
// CUB has a transform from version 2.8.
bool has_vendor_triad();

}  // namespace warpgauge::kernels::dram
