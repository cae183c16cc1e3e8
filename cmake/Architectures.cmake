# Unless the caller chose, compile for the GPUs present. CMake's own `native` fails without one.
function(_warpgauge_choose_architectures)
  if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
    return()
  endif()
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  if(failed OR NOT capabilities)
    set(capabilities 9.0)  # that of the recordings in results/
  endif()
  list(REMOVE_DUPLICATES capabilities)
  string(REPLACE "." "" architectures "${capabilities}")
  # Not cached, so that a build folder follows the machine that it is configured on.
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" PARENT_SCOPE)
endfunction()

# A language is enabled per folder, and only at file scope, so this and its callers are macros.
macro(_warpgauge_enable_cuda)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    _warpgauge_choose_architectures()
    enable_language(CUDA)
  endif()
  if(NOT TARGET CUDA::cudart_static OR NOT CUDAToolkit_VERSION)
    find_package(CUDAToolkit 12 REQUIRED)
  endif()
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which is the first to know that nvcc has C++20
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endmacro()
