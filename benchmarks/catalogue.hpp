#pragma once

#include <vector>

#include "warpgauge/experiment.hpp"

namespace warpgauge::benchmarks {

// clang-format off
namespace placement { std::vector<Experiment> experiments(); }
namespace spill { std::vector<Experiment> experiments(); }
namespace coalescing_global { std::vector<Experiment> experiments(); }
namespace coalescing_local { std::vector<Experiment> experiments(); }
namespace prefetch { std::vector<Experiment> experiments(); }
namespace dram { std::vector<Experiment> experiments(); }
namespace latency { std::vector<Experiment> experiments(); }
// clang-format on

// Every experiment above, in the order in which they run.
Suite suite();

}  // namespace warpgauge::benchmarks
