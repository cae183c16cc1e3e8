# Unless the caller chose, compile for the GPUs present. CMake's own `native` fails without one.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  if(failed OR NOT capabilities)
    set(capabilities 9.0)  # that of the recordings in results/
  endif()
  list(REMOVE_DUPLICATES capabilities)
  string(REPLACE "." "" architectures "${capabilities}")
  # Not cached, so that a build folder follows the machine that it is configured on.
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}")
endif()
