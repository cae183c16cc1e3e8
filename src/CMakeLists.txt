set(version_source "${CMAKE_CURRENT_BINARY_DIR}/version.cpp")
add_custom_target(warpgauge_version
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DOUTPUT=${version_source}" -P "${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake"
  BYPRODUCTS "${version_source}" VERBATIM)

# Apart from the rest, so that the tool which the kernels wait for builds early.
add_library(warpgauge_code STATIC code/check.cpp code/names.cpp code/ptxas_log.cpp code/sass.cpp)
target_include_directories(warpgauge_code PUBLIC .)
target_link_libraries(warpgauge_code PUBLIC warpgauge::headers fmt::fmt)

# Everything that needs no CUDA.
add_library(warpgauge_core STATIC
  cli/command.cpp
  cli/progress.cpp
  cli/show.cpp
  report/run_report.cpp
  report/table.cpp
  results/output_file.cpp
  results/read.cpp
  results/result.cpp
  results/write.cpp
  supervise/interrupts.cpp
  supervise/journal.cpp
  supervise/supervisor.cpp
  "${version_source}")
add_dependencies(warpgauge_core warpgauge_version)
target_link_libraries(warpgauge_core
  PUBLIC warpgauge_code
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

if(NOT WARPGAUGE_CUDA)
  return()
endif()

add_executable(warpgauge-embed code/embed_main.cpp)
add_executable(warpgauge::embed ALIAS warpgauge-embed)
target_link_libraries(warpgauge-embed PRIVATE warpgauge_code)

add_library(warpgauge_runner STATIC
  cli/list.cpp
  cli/program.cpp
  cli/prove.cpp
  cli/run.cpp
  experiment/experiment.cpp
  experiment/launch.cpp
  experiment/selection.cpp
  measure/fixture.cpp
  measure/gpu.cpp
  measure/kernel_info.cpp
  measure/nvml.cpp
  measure/offline.cpp
  measure/proofs.cpp
  measure/runner.cpp
  measure/stopwatch.cpp
  measure/workspace.cpp)
target_include_directories(warpgauge_runner PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(warpgauge_runner
  PUBLIC warpgauge_core CUDA::cudart_static
  PRIVATE warpgauge_runner_kernels benchmark::benchmark ${CMAKE_DL_LIBS})
