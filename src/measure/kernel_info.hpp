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

// Loads the kernel and sets its shared memory up for this launch. Throws Unsupported if that does
// not fit.
cudaFuncAttributes configure_kernel(const Launch& launch, const Device& device);

// Configures it too.
KernelInfo load_kernel(const Launch& launch, const Device& device, CodeCatalogue catalogue);

}  // namespace warpgauge::measure
