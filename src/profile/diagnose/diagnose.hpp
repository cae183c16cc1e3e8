// Fills in what a replay tells about a kernel.
#pragma once

#include "profile/diagnose/causes.hpp"
#include "profile/diagnose/costs.hpp"
#include "profile/replay/tensor_maps.hpp"
#include "profile/timings.hpp"

namespace warpgauge::profile {

// The pointers are null for what could not be had.
struct Evidence {
  const Trace* trace = nullptr;
  unsigned block_step = 1;
  const KernelCode* code = nullptr;
  const Costs* costs = nullptr;
  std::optional<double> replay_ns;  // if the replay took the launch's time
  bool starts_cold = true;
  bool from_nvidia = false;
  const Device* gpu = nullptr;  // never null
  std::vector<MappedTensor> tensors;
};

// Returns the names of the experiments on which its statements rest.
std::set<std::string> diagnose(Timing& timing, const Evidence& evidence, Lab& lab);

}  // namespace warpgauge::profile
