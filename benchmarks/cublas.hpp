// cuBLAS's transpose. The library is loaded when first called, so the program starts without it.
#pragma once

#include <driver_types.h>

namespace warpgauge::benchmarks::cublas {

// Throws Unsupported where cuBLAS is missing or will not start.
cudaError_t transpose(cudaStream_t stream, const float* source, float* target, int rows,
                      int columns);

}  // namespace warpgauge::benchmarks::cublas
