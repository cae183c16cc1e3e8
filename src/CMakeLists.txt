set(version_source "${CMAKE_CURRENT_BINARY_DIR}/version.cpp")
add_custom_target(warpgauge_version
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DOUTPUT=${version_source}" -P "${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake"
  BYPRODUCTS "${version_source}" VERBATIM)

# Apart from the rest, so that the tool which the kernels wait for builds early.
add_library(warpgauge_code STATIC)
warpgauge_sources(warpgauge_code code
  check.cpp
  cubins.cpp
  log_lines.cpp
  log_messages.cpp
  log_records.cpp
  loops.cpp
  names.cpp
  ptxas_log.cpp
  sass.cpp)
target_include_directories(warpgauge_code PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(warpgauge_code PUBLIC warpgauge::headers fmt::fmt)

# Everything that needs no CUDA.
add_library(warpgauge_core STATIC "${version_source}")
warpgauge_sources(warpgauge_core cli
  ab.cpp
  check.cpp
  command.cpp
  compare.cpp
  explain.cpp
  fleet.cpp
  gate_options.cpp
  inspect.cpp
  normal.cpp
  progress.cpp
  report.cpp
  run_call.cpp
  run_target.cpp
  show.cpp)
warpgauge_sources(warpgauge_core compare
  blame.cpp
  comparison.cpp
  environment.cpp
  fleet.cpp
  gate.cpp
  gate_case.cpp
  headlines.cpp
  hierarchy.cpp
  matching.cpp
  peers.cpp
  policy.cpp
  rounds.cpp
  shell_command.cpp
  statistics.cpp
  survey.cpp
  weakness.cpp)
warpgauge_sources(warpgauge_core findings
  access_patterns.cpp
  cache_effects.cpp
  curve.cpp
  evidence.cpp
  findings.cpp
  levels.cpp
  local_memory.cpp
  other_paths.cpp
  private_data.cpp
  waiting.cpp)
warpgauge_sources(warpgauge_core inspect
  accesses.cpp
  binary.cpp
  child.cpp
  costs.cpp
  diagnosis.cpp
  disassembly.cpp
  gate.cpp
  input.cpp
  inspection.cpp
  json_read.cpp
  json_write.cpp
  occupancy.cpp
  selection.cpp)
warpgauge_sources(warpgauge_core report
  comparison_report.cpp
  figures.cpp
  findings_report.cpp
  fleet_report.cpp
  gate_report.cpp
  inspection_notes.cpp
  inspection_report.cpp
  junit.cpp
  normal_report.cpp
  page_report.cpp
  run_report.cpp
  table.cpp)
warpgauge_sources(warpgauge_core results
  case_rows.cpp
  case_scan.cpp
  json_scanner.cpp
  output_file.cpp
  read.cpp
  recordings.cpp
  result.cpp
  row_stream.cpp
  run.cpp
  write.cpp)
warpgauge_sources(warpgauge_core supervise
  child.cpp
  interrupts.cpp
  journal.cpp
  journal_file.cpp
  parts.cpp
  supervisor.cpp
  troubles.cpp)
warpgauge_sources(warpgauge_core text
  regex.cpp
  suggestion.cpp
  wrap.cpp)
file(RELATIVE_PATH data_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}")
target_compile_definitions(warpgauge_core PRIVATE
  WARPGAUGE_INSTALLED_RECORDINGS="${data_from_program}/warpgauge/results")
include(page/Page.cmake)
add_dependencies(warpgauge_core warpgauge_version)
target_link_libraries(warpgauge_core
  PUBLIC warpgauge_code
  PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)

if(NOT WARPGAUGE_CUDA)
  return()
endif()

add_executable(warpgauge-embed code/embed_main.cpp)
add_executable(warpgauge::embed ALIAS warpgauge-embed)
target_link_libraries(warpgauge-embed PRIVATE warpgauge_code)

add_library(warpgauge_runner STATIC)
warpgauge_sources(warpgauge_runner cli
  list.cpp
  program.cpp
  prove.cpp
  run.cpp)
warpgauge_sources(warpgauge_runner experiment
  experiment.cpp
  launch.cpp
  selection.cpp)
warpgauge_sources(warpgauge_runner measure
  case_record.cpp
  cuda_errors.cpp
  fixture.cpp
  gpu.cpp
  kernel_info.cpp
  l2_priorities.cpp
  neighbours.cpp
  nvml.cpp
  offline.cpp
  profiler.cpp
  proofs.cpp
  runner.cpp
  stopwatch.cpp
  surroundings.cpp
  tuning.cpp
  watchdog.cpp
  workspace.cpp)
target_include_directories(warpgauge_runner PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(warpgauge_runner
  PUBLIC warpgauge_core CUDA::cudart_static
  PRIVATE warpgauge_runner_kernels benchmark::benchmark ${CMAKE_DL_LIBS})

# For other projects: the public headers, and none of the inner ones.
add_library(warpgauge_library INTERFACE)
add_library(warpgauge::warpgauge ALIAS warpgauge_library)
target_link_libraries(warpgauge_library
  INTERFACE warpgauge::headers CUDA::cudart_static $<LINK_ONLY:warpgauge_runner>)

# CUPTI is loaded at run time, if at all; its range profiler came with CUDA 12.6.
find_path(WARPGAUGE_CUPTI_HEADERS cupti_range_profiler.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include")
if(WARPGAUGE_CUPTI_HEADERS AND CUDA_cupti_LIBRARY)
  target_include_directories(warpgauge_runner SYSTEM PRIVATE "${WARPGAUGE_CUPTI_HEADERS}")
  get_filename_component(cupti_folder "${CUDA_cupti_LIBRARY}" DIRECTORY)
  target_compile_definitions(warpgauge_runner PRIVATE WARPGAUGE_CUPTI_FOLDER="${cupti_folder}")
endif()
