// What the driver and the build know about the kernel of a launch.
#pragma once

#include "warpgauge/code.hpp"
#include "warpgauge/launch.hpp"
#include "warpgauge/result.hpp"

namespace warpgauge::measure {

struct KernelInfo {
  KernelRecord kernel;
  LaunchRecord launch;
  const CodeFacts* facts = nullptr;  // null unless they describe the very code that the GPU runs
};

// Also allows the kernel its dynamic shared memory. Throws Unsupported if the launch does not fit.
KernelInfo load_kernel(const Launch& launch, const Device& device, CodeCatalogue catalogue);

}  // namespace warpgauge::measure
