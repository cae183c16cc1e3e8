# warpgauge_sources(<target> <folder> <file.cpp>...)
#
# Adds a folder's files as one translation unit, which compiles and lints two to three times as
# fast. So file-local names must differ within a folder.
function(warpgauge_sources target folder)
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE sources)
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # Clang's analyser looks into included .cpp files only from a file with this word in its name.
  string(MAKE_C_IDENTIFIER "UnifiedSource_${folder}" group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()
