add_library(warpgauge_benchmarks STATIC)
warpgauge_sources(warpgauge_benchmarks .
  atomics.cpp
  bandwidth.cpp
  banks.cpp
  blocking.cpp
  broadcast.cpp
  catalogue.cpp
  cluster.cpp
  coalescing_global.cpp
  coalescing_local.cpp
  cublas.cpp
  dram.cpp
  frame.cpp
  hiding.cpp
  hints.cpp
  host.cpp
  latency.cpp
  latency_curves.cpp
  layout.cpp
  lists.cpp
  loaded.cpp
  placement.cpp
  prefetch.cpp
  privacy.cpp
  reservation.cpp
  spill.cpp
  staging.cpp
  table.cpp
  tma.cpp)
target_link_libraries(warpgauge_benchmarks PUBLIC warpgauge_runner warpgauge_kernels ${CMAKE_DL_LIBS})

add_executable(warpgauge main.cpp)
target_link_libraries(warpgauge PRIVATE warpgauge_benchmarks)
