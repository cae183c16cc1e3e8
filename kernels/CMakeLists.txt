warpgauge_add_kernels(warpgauge_kernels
  dram_vendor.cu  # first, as the slowest
  atomics.cu
  banks.cu
  blocking.cu
  broadcast.cu
  cluster.cu
  coalescing.cu
  dram.cu
  frame.cu
  hiding.cu
  latency.cu
  layout.cu
  lists.cu
  placement.cu
  prefetch.cu
  rings.cu
  spill.cu
  staging.cu
  sweep.cu
  table.cu)

add_library(warpgauge_runner_kernels STATIC runner.cu witness.cu)
target_link_libraries(warpgauge_runner_kernels PRIVATE warpgauge::headers)
set_target_properties(warpgauge_runner_kernels PROPERTIES CUDA_STANDARD 17)
