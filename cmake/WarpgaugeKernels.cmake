# warpgauge_add_kernels(<name> <file.cu>...)
#
# A static library of kernels that carries what the compiler made of each, for every architecture.
# It provides the header <name>_facts.hpp, whose <name>_facts() goes to make_suite().

get_filename_component(_warpgauge_nvcc_folder "${CMAKE_CUDA_COMPILER}" DIRECTORY)
set(_warpgauge_tool_folders "${_warpgauge_nvcc_folder}" "${PROJECT_SOURCE_DIR}/.tools/bin")
find_program(WARPGAUGE_CUOBJDUMP cuobjdump HINTS ${_warpgauge_tool_folders})
find_program(WARPGAUGE_NVDISASM nvdisasm HINTS ${_warpgauge_tool_folders})
if(NOT WARPGAUGE_CUOBJDUMP OR NOT WARPGAUGE_NVDISASM)
  message(WARNING "cuobjdump or nvdisasm is missing, so every code proof will be 'unchecked'. "
                  "scripts/install-dependencies installs them.")
endif()

function(warpgauge_add_kernels name)
  set(tools none none)
  if(WARPGAUGE_CUOBJDUMP AND WARPGAUGE_NVDISASM)
    set(tools "${WARPGAUGE_CUOBJDUMP}" "${WARPGAUGE_NVDISASM}")
  endif()
  string(MD5 tools_id "${tools}")
  set(launcher bash "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile_kernels.sh" ${tools}
               ${CMAKE_CUDA_COMPILER_LAUNCHER})

  add_library(${name}_objects OBJECT ${ARGN})
  target_link_libraries(${name}_objects PRIVATE warpgauge::headers)
  target_compile_options(${name}_objects PRIVATE -Xptxas=-v)
  # Other tools must mean another compilation, and a launcher alone does not tell the generator so.
  target_compile_definitions(${name}_objects PRIVATE WARPGAUGE_TOOLS_ID=${tools_id})
  set_target_properties(${name}_objects PROPERTIES
    CUDA_STANDARD 17
    CUDA_STANDARD_REQUIRED ON
    CUDA_COMPILER_LAUNCHER "${launcher}")

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}_facts")
  set(source "${folder}/${name}_facts.cpp")
  file(CONFIGURE OUTPUT "${folder}/${name}_facts.hpp" CONTENT
    "#pragma once\n#include \"warpgauge/code.hpp\"\nwarpgauge::CodeCatalogue ${name}_facts();\n")
  add_custom_command(OUTPUT "${source}"
    COMMAND warpgauge::embed ${name}_facts $<TARGET_OBJECTS:${name}_objects> > "${source}.part"
    COMMAND "${CMAKE_COMMAND}" -E rename "${source}.part" "${source}"
    DEPENDS warpgauge::embed ${name}_objects $<TARGET_OBJECTS:${name}_objects>
    COMMENT "Embedding the code facts of ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)

  # It is only a table, over which the optimiser would take as long as over a kernel file.
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS -O0)

  add_library(${name} STATIC "${source}" $<TARGET_OBJECTS:${name}_objects>)
  # Left unset, it would follow C++20, which CMake 3.25 cannot ask of nvcc.
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 17)
  target_include_directories(${name} SYSTEM PUBLIC "${folder}")
  target_link_libraries(${name} PUBLIC warpgauge::headers CUDA::cudart_static)
endfunction()
