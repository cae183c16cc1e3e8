warpgauge_tests(profile)
warpgauge_sources(profile_tests profile
  causes_test.cpp
  rewrites_test.cpp
  costs_test.cpp
  patches_test.cpp
  report_test.cpp)

# patches.cu as host code. As a system header it is spared the checks that are meant for host code.
add_library(warpgauge_emulated_patches OBJECT profile/emulated_patches.cpp profile/lanes.cpp)
set_target_properties(warpgauge_emulated_patches PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(warpgauge_emulated_patches
  PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src")
target_include_directories(warpgauge_emulated_patches
  SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/src/profile/replay/gpu")
target_link_libraries(warpgauge_emulated_patches PUBLIC warpgauge::headers)
target_link_libraries(profile_tests PRIVATE warpgauge_emulated_patches)

include(profile/stand_ins/StandIns.cmake)
gtest_discover_tests(profile_tests TEST_FILTER "-ProfileGate.Ab*")
if(NOT WARPGAUGE_SANITIZE)  # they start many processes, and reach no more of the injected library
  gtest_discover_tests(profile_tests TEST_FILTER "ProfileGate.Ab*")
endif()
