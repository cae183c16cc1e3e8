// The ways to data that are no plain load: clusters, TMA, atomics, and the link to the host.
#include "findings/answers.hpp"
#include "findings/phrases.hpp"

namespace warpgauge::findings {
namespace {

std::vector<Option> options_of(Evidence& evidence, const std::string& before, const char* unit) {
  std::vector<Option> options;
  for (const Step& step : evidence.series(before, "", 3)) {
    options.push_back(evidence.option(fmt::format("{} {}", step.number, unit), step.name));
  }
  return options;
}

}  // namespace

Answer cluster_memory(Evidence& evidence) {
  const Figure remote = evidence.cycles("cluster/op:latency/from:neighbour");
  const Figure l2 = evidence.cycles("latency/level:l2");
  const std::vector<Option> sizes = options_of(evidence, "cluster/op:read/blocks:", "blocks");
  const Option best = best_of(sizes);
  const Figure through_l2 = evidence.bandwidth("bandwidth/level:l2");
  return {{fmt::format("A load from a neighbour's shared memory takes {} cycles, {} an L2 hit; one "
                       "from the block's own takes {}.",
                       number(remote), duration(remote, l2),
                       number(evidence.cycles("cluster/op:latency/from:own"))),
           fmt::format("By the cluster's size, the GPU reads, in GB/s, {}; the best is {} L2.",
                       rates_of(sizes), speed(best.rate, through_l2))},
          fmt::format("For latency, exchange data through {}; for bandwidth, through {}.",
                      above(l2, remote) ? "the cluster" : "L2",
                      above(best.rate, through_l2) ? "clusters of " + best.label : "L2"),
          remote.value};
}

Answer tma_copy(Evidence& evidence) {
  const auto latency = [&](const char* level, const char* label) {
    return fmt::format("{} cycles from {} (a load takes {})",
                       number(evidence.cycles(fmt::format("tma/op:latency/level:{}", level))),
                       label, number(evidence.cycles(fmt::format("latency/level:{}", level))));
  };
  const Option l2 = best_of(options_of(evidence, "tma/op:read/level:l2/bytes:", "bytes"));
  const Option dram = best_of(options_of(evidence, "tma/op:read/level:dram/bytes:", "bytes"));
  return {
      {fmt::format("The smallest bulk copy takes {} and {}.", latency("l2", "L2"),
                   latency("dram", "DRAM")),
       fmt::format("Copies reach their best from L2 at {} each, with {} GB/s, and from DRAM at "
                   "{}, with {} GB/s.",
                   l2.label, number(l2.rate), dram.label, number(dram.rate))},
      fmt::format("Copy at least {} at a time from L2, and {} from DRAM.", l2.label, dram.label),
      evidence.cycles("tma/op:latency/level:l2").value};
}

Answer atomic_contention(Evidence& evidence) {
  const auto spread = [&](const char* space) {
    const auto options =
        options_of(evidence, fmt::format("atomics/space:{}/addresses:", space), "words");
    return best_of(options);
  };
  const Figure shared = evidence.rate("atomics/space:shared/addresses:1");
  const Figure global = evidence.rate("atomics/space:global/addresses:1");
  const Option in_shared = spread("shared");
  const Option in_global = spread("global");
  return {{fmt::format("Adding to one word per block in shared memory is {} adding to one word in "
                       "global memory: {} against {} billion a second.",
                       speed(shared, global), number(shared), number(global)),
           fmt::format(
               "Spread out, shared memory reaches {} billion at {}, and global memory {} at "
               "{}.",
               number(in_shared.rate), in_shared.label, number(in_global.rate), in_global.label)},
          above(shared, global) ? "Add up within the block first, and to global memory once."
                                : "Add to global memory directly.",
          ratio(shared, global)};
}

Answer host_transfer(Evidence& evidence) {
  const std::vector<Step> sizes = evidence.series("host/to:device/memory:pinned/kib:", "", 2);
  const auto rate = [&](const char* to, const char* memory, const Step& copy) {
    return evidence.bandwidth(fmt::format("host/to:{}/memory:{}/kib:{}", to, memory, copy.number));
  };
  const Step& large = sizes.back();
  const Figure pinned = rate("device", "pinned", large);
  const Figure pageable = rate("device", "pageable", large);
  const double small_bytes = 1024.0 * sizes.front().number;
  const double small_ns = small_bytes / rate("device", "pinned", sizes.front()).value;
  return {
      {fmt::format("Pinned memory goes to the device at {} GB/s and back at {}; pageable memory "
                   "at {} and {}.",
                   number(pinned), number(rate("host", "pinned", large)), number(pageable),
                   number(rate("host", "pageable", large))),
       fmt::format("That is for {}; a pinned copy of {} to the device takes {} microseconds.",
                   size(1024.0 * large.number), size(small_bytes), number(small_ns / 1e3))},
      fmt::format("{}, and copy well over {} at a time.",
                  above(pinned, pageable) ? "Pin the buffers" : "Pinning gains nothing here",
                  size(small_ns * pinned.value)),
      pinned.value};
}

}  // namespace warpgauge::findings
