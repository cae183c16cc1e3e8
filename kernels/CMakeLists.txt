warpgauge_add_kernels(warpgauge_kernels
  dram_vendor.cu  # first, as the slowest
  coalescing.cu
  dram.cu
  latency.cu
  placement.cu
  prefetch.cu
  spill.cu)

add_library(warpgauge_runner_kernels STATIC runner.cu)
target_link_libraries(warpgauge_runner_kernels PRIVATE warpgauge::headers)
set_target_properties(warpgauge_runner_kernels PROPERTIES CUDA_STANDARD 17)
