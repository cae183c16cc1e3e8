#pragma once

#include <vector>

#include "warpgauge/experiment.hpp"

namespace warpgauge::benchmarks {

std::vector<Experiment> placement();
std::vector<Experiment> spill();
std::vector<Experiment> global_coalescing();
std::vector<Experiment> local_coalescing();
std::vector<Experiment> prefetch();
std::vector<Experiment> dram();
std::vector<Experiment> latency();

// Every experiment above, in the order in which they run.
Suite suite();

}  // namespace warpgauge::benchmarks
