add_library(warpgauge_benchmarks STATIC)
warpgauge_sources(warpgauge_benchmarks .
  banks.cpp
  blocking.cpp
  broadcast.cpp
  catalogue.cpp
  coalescing_global.cpp
  coalescing_local.cpp
  dram.cpp
  frame.cpp
  hiding.cpp
  latency.cpp
  layout.cpp
  lists.cpp
  placement.cpp
  prefetch.cpp
  privacy.cpp
  reservation.cpp
  spill.cpp
  staging.cpp
  table.cpp)
target_link_libraries(warpgauge_benchmarks PUBLIC warpgauge_runner warpgauge_kernels)

add_executable(warpgauge main.cpp)
target_link_libraries(warpgauge PRIVATE warpgauge_benchmarks)
