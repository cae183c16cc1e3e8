add_library(warpgauge_benchmarks STATIC)
warpgauge_sources(warpgauge_benchmarks .
  catalogue.cpp
  coalescing_global.cpp
  coalescing_local.cpp
  dram.cpp
  latency.cpp
  placement.cpp
  prefetch.cpp
  spill.cpp)
target_link_libraries(warpgauge_benchmarks PUBLIC warpgauge_runner warpgauge_kernels)

add_executable(warpgauge main.cpp)
target_link_libraries(warpgauge PRIVATE warpgauge_benchmarks)
