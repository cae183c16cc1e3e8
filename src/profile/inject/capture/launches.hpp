// Reads launches out of the driver's calls.
#pragma once

#include <optional>
#include <span>

#include "profile/capture.hpp"
#include "profile/inject/capture/modules.hpp"

namespace warpgauge::profile {

// It points into the call's arguments, or into the graph.
struct LaunchCall {
  CUfunction function;
  CUlaunchConfig config;
  void** parameters;
  void** extra;
  bool cooperative = false;

  [[nodiscard]] std::array<int, 3> grid() const;
  [[nodiscard]] std::array<int, 3> block() const;
};

// Nothing unless that function of the driver launches a kernel.
std::optional<LaunchCall> launch_in(std::string_view function, const void* parameters);

std::string arguments_of(const LaunchCall& call, const LoadedKernel& kernel);

// A launch that can outlive its call.
struct Launch {
  CUfunction function;
  std::shared_ptr<const LoadedKernel> kernel;
  std::string arguments;
  Capture capture;  // without its memory
};

// Nothing if the kernel's code is not known.
std::optional<Launch> describe(const LaunchCall& call, const char* symbol, Modules& modules);

// Whether the calling thread is inside cuBLAS, cuDNN or their like.
bool is_inside_nvidias_library();

}  // namespace warpgauge::profile
