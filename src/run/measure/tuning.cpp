#include "run/measure/tuning.hpp"

#include <algorithm>
#include <map>

#include "run/measure/kernel_info.hpp"

namespace warpgauge::measure {

std::vector<Variant> candidates_of(const Case& spec) {
  const Variant own{spec.launch, spec.placement, spec.code};
  std::vector<Variant> all = spec.variants;
  for (const Shape& shape : spec.other_shapes) all.emplace_back(own).launch.shape = shape;
  all.push_back(own);
  return all;
}

void keep_fastest(Case& spec, const Workspace& workspace, Stopwatch& stopwatch,
                  const Device& device) {
  const std::vector<Variant> all = candidates_of(spec);
  if (all.size() == 1) return;

  workspace.enqueue(spec.launch);  // reserving local memory must not happen in a blocked stream
  Sampling sampling{.cache = spec.cache, .launch_blocks = spec.launch_blocks, .launches = 2};
  const auto seconds_of = [&](const Variant& variant) {
    configure_kernel(variant.launch, device);
    workspace.build_graph(variant.launch);
    return stopwatch.time([&] { workspace.enqueue(variant.launch); }, sampling).front().seconds;
  };
  // Short launches differ by less than the timer's noise, unless there are many.
  constexpr double kTrialSeconds = 200e-6;
  sampling.launches = std::max(spec.launch.graph_nodes > 0 ? 1 : 2,
                               launches_to_last(kTrialSeconds, seconds_of(all.back()), spec.cache));
  std::multimap<double, const Variant*> by_time;
  for (const Variant& variant : all) by_time.emplace(seconds_of(variant), &variant);
  spec.adopt(*by_time.begin()->second);
  configure_kernel(spec.launch, device);
  workspace.build_graph(spec.launch);
  workspace.poison_outputs();  // the winner must prove its own output
}

}  // namespace warpgauge::measure
