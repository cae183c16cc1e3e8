// The latency, size and bandwidth of each level of the hierarchy.
#include <algorithm>

#include "findings/answers.hpp"
#include "findings/curve.hpp"
#include "findings/phrases.hpp"

namespace warpgauge::findings {
namespace {

std::string hide(double cycles) {
  return fmt::format(
      "Leave {:.0f} cycles of other work, or of other warps, between such a load and its use.",
      cycles);
}

// Against L1, but for L1 itself.
Answer latency_of(Evidence& evidence, const char* level, const char* load) {
  const std::string name = fmt::format("latency/level:{}", level);
  const bool is_l1 = name.ends_with(":l1");
  const Figure cycles = evidence.cycles(name);
  const Figure other = evidence.cycles(is_l1 ? "latency/level:shared" : "latency/level:l1");
  return {{fmt::format("{} takes {} cycles, or {} ns.", load, number(cycles),
                       number(1e9 * cycles.value / evidence.clock_hz(name).value)),
           fmt::format("That is {} {} ({} cycles).", duration(cycles, other),
                       is_l1 ? "shared memory" : "an L1 hit", number(other))},
          hide(cycles.value),
          cycles.value};
}

Answer size_of(const char* level, const FoundCache& cache, const std::string& advice) {
  return {{fmt::format("{} holds {}.", level, size(cache.bytes)),
           fmt::format("A quarter of the loads miss at that footprint, and up to {} they take {} "
                       "cycles.",
                       size(cache.hits.last_bytes), number(cache.hits.cycles))},
          advice,
          cache.bytes};
}

// The first and last stride at which every load misses, with their neighbours on the outside.
struct Granules {
  Step below, sector, line, beyond;
};

Granules granules(Evidence& evidence) {
  const std::vector<Step> strides = evidence.series("granule/stride:", "", 4);
  const auto cycles = [&](const Step& step) { return evidence.cycles(step.name).value; };
  const double miss = cycles(std::ranges::max(strides, {}, cycles));
  const auto misses = [&](const Step& step) { return cycles(step) > 0.85 * miss; };
  const auto first = std::ranges::find_if(strides, misses);
  const auto end = std::find_if_not(first, strides.end(), misses);
  return {first == strides.begin() ? *first : first[-1], *first, end[-1],
          end == strides.end() ? end[-1] : *end};
}

Answer bandwidth_of(Evidence& evidence, const std::string& name, const char* level) {
  const Figure rate = evidence.bandwidth(name);
  const double sm_clocks = evidence.clock_hz(name).value * evidence.device().sm_count;
  if (sm_clocks <= 0) throw Missing("it does not say how many SMs the GPU has");
  Answer answer{{fmt::format("{} is read at {} GB/s, which is {:.1f} bytes per clock and SM.",
                             level, number(rate), 1e9 * rate.value / sm_clocks)},
                fmt::format("Judge a kernel that reads from there against {} GB/s.", number(rate)),
                rate.value};
  const std::string dram = "dram/op:read/impl:tuned";
  const double peak = evidence.device().peak_dram_bytes_per_second / 1e9;
  if (name != dram && evidence.has(dram)) {
    answer.sentences.push_back(
        fmt::format("That is {} DRAM.", speed(rate, evidence.bandwidth(dram))));
  } else if (name == dram && peak > 0) {
    answer.sentences.push_back(fmt::format("That is {:.1f}% of the {} GB/s that its bus can carry.",
                                           100 * rate.value / peak, number(peak)));
  }
  return answer;
}

}  // namespace

Answer latency_shared(Evidence& evidence) {
  return latency_of(evidence, "shared", "A load from shared memory");
}

Answer latency_local(Evidence& evidence) {
  Answer answer = latency_of(evidence, "local_indexed", "Indexing a local array that is in L1");
  answer.sentences.push_back(
      fmt::format("Without the arithmetic from index to address, the load alone takes {}.",
                  number(evidence.cycles("latency/level:local"))));
  return answer;
}

Answer latency_l1(Evidence& evidence) { return latency_of(evidence, "l1", "An L1 hit"); }
Answer latency_l2(Evidence& evidence) { return latency_of(evidence, "l2", "An L2 hit"); }
Answer latency_dram(Evidence& evidence) { return latency_of(evidence, "dram", "A load from DRAM"); }

Answer latency_constant(Evidence& evidence) {
  return latency_of(evidence, "constant", "An indexed load from constant memory");
}

Answer latency_texture(Evidence& evidence) {
  return latency_of(evidence, "texture", "A texture fetch that hits L1");
}

Answer latency_l2_far(Evidence& evidence) {
  const Levels levels(evidence);
  const FoundCache whole = levels.whole_l2();
  if (!levels.l2_is_split()) throw Unclear("there is one plateau between L1 and DRAM, not two");
  const FoundCache near = levels.near_l2();
  return {{fmt::format("Between {} and {}, a load takes {} cycles.", size(near.bytes),
                       size(whole.bytes), number(whole.hits.cycles)),
           fmt::format("Such data fits L2, but not the part near an SM, which answers in {}.",
                       number(near.hits.cycles))},
          fmt::format("Keep what latency depends on within {}.", size(near.hits.last_bytes)),
          whole.hits.cycles};
}

Answer size_l1(Evidence& evidence) {
  const FoundCache l1 = Levels(evidence).l1();
  return size_of("Without shared memory, L1", l1,
                 fmt::format("Keep what an SM rereads within {}, less its shared memory.",
                             size(l1.hits.last_bytes)));
}

Answer size_l2(Evidence& evidence) {
  const Levels levels(evidence);
  return size_of(
      "L2", levels.whole_l2(),
      fmt::format("Keep what all SMs reread within {}.", size(levels.near_l2().hits.last_bytes)));
}

Answer sector_size(Evidence& evidence) {
  const Granules found = granules(evidence);
  if (2 * found.below.number != found.sector.number) {
    throw Unclear("latency does not rise with the stride from one size to the next");
  }
  return {{fmt::format("A miss brings {} bytes into L1.", found.sector.number),
           fmt::format("Loads that far apart take {} cycles each; at {} bytes they share a miss, "
                       "and take {}.",
                       number(evidence.cycles(found.sector.name)), found.below.number,
                       number(evidence.cycles(found.below.name)))},
          fmt::format("Use all of each aligned {} bytes that a warp touches.", found.sector.number),
          static_cast<double>(found.sector.number)};
}

Answer line_size(Evidence& evidence) {
  const Granules found = granules(evidence);
  if (2 * found.line.number != found.beyond.number) {
    throw Unclear("latency does not fall with the stride from one size to the next");
  }
  return {{fmt::format("A line of L1 has {} bytes.", found.line.number),
           fmt::format("Loads that far apart overflow L1 and take {} cycles; at {} bytes they skip "
                       "every other line of the same span, and take {}.",
                       number(evidence.cycles(found.line.name)), found.beyond.number,
                       number(evidence.cycles(found.beyond.name)))},
          fmt::format("Count a scattered value as {} bytes of L1.", found.line.number),
          static_cast<double>(found.line.number)};
}

Answer bandwidth_shared(Evidence& evidence) {
  return bandwidth_of(evidence, "bandwidth/level:shared", "Shared memory");
}
Answer bandwidth_l1(Evidence& evidence) {
  return bandwidth_of(evidence, "bandwidth/level:l1", "L1");
}
Answer bandwidth_l2(Evidence& evidence) {
  return bandwidth_of(evidence, "bandwidth/level:l2", "L2");
}
Answer bandwidth_dram(Evidence& evidence) {
  return bandwidth_of(evidence, "dram/op:read/impl:tuned", "DRAM");
}

}  // namespace warpgauge::findings
