#include "catalogue.hpp"

#include "warpgauge_kernels_facts.hpp"

namespace warpgauge::benchmarks {

Suite suite() {
  std::vector<Experiment> all;
  for (const auto& family : {placement(), spill(), global_coalescing(), local_coalescing(),
                             prefetch(), dram(), latency()}) {
    all.insert(all.end(), family.begin(), family.end());
  }
  return make_suite(all, warpgauge_kernels_facts());
}

}  // namespace warpgauge::benchmarks
