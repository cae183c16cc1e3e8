// The measuring process: takes cases one by one through their proofs and their timing.
#pragma once

#include <span>
#include <string>

#include "supervise/journal.hpp"
#include "warpgauge/experiment.hpp"

namespace warpgauge::measure {

struct Settings {
  std::string program;
  int device = 0;
  int repetitions = 0;
  bool counters = false;
};

// Returns early after a fault that leaves CUDA unusable in this process. Throws if there is no
// usable GPU to begin with.
void measure_cases(std::span<const Entry* const> entries, CodeCatalogue catalogue,
                   const Settings& settings, const supervise::Journal& journal);

}  // namespace warpgauge::measure
