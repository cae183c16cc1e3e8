// What moves the levels' figures: the carve-out, the pages, the load, hints and persistence.
#include <algorithm>
#include <cmath>

#include "findings/answers.hpp"
#include "findings/curve.hpp"
#include "findings/phrases.hpp"

namespace warpgauge::findings {

Answer carveout_cost(Evidence& evidence) {
  const FoundCache whole = Levels(evidence).l1();
  const double miss_cycles = evidence.cycles("latency/level:l2").value;
  std::vector<std::string> shares;
  double least = whole.bytes;
  for (const Step& share : evidence.series("carveout/shared_percent:", "/kib:16")) {
    const Curve curve =
        latency_curve(evidence, fmt::format("carveout/shared_percent:{}/kib:", share.number), 4);
    const bool misses_at_once = curve.front().cycles > knee_cycles(whole.hits, miss_cycles);
    const auto bytes =
        misses_at_once ? curve.front().bytes : knee(curve, {whole.hits.cycles, 0, 0}, miss_cycles);
    if (!bytes) throw Unclear(fmt::format("none shows with {}% carved out", share.number));
    shares.push_back(
        fmt::format("{}{} at {}%", misses_at_once ? "under " : "", size(*bytes), share.number));
    least = std::min(least, *bytes);
  }
  const bool shrinks = least < 0.9 * whole.bytes;
  return {{shrinks ? fmt::format("Shared memory takes L1 from {} down to {}.", size(whole.bytes),
                                 size(least))
                   : fmt::format("No carve-out was seen to shrink L1's {}.", size(whole.bytes)),
           fmt::format("By carve-out, L1 holds {}.", listed(shares))},
          shrinks ? "Where a kernel rereads global or local memory, ask for no more shared memory "
                    "than it needs (cudaFuncAttributePreferredSharedMemoryCarveout)."
                  : "Leave the carve-out to the driver.",
          least};
}

Answer tlb_reach(Evidence& evidence) {
  const std::vector<Step> spans = evidence.series("tlb/mib:", "", 4);
  const auto bytes = [](const Step& span) { return 1048576.0 * span.number; };
  const Figure near = evidence.cycles("tlb/mib:16");
  // The same SM follows the same number of lines, so a far smaller step than usual is real.
  const auto reached = std::ranges::find_if(spans.rbegin(), spans.rend(), [&](const Step& span) {
    const Figure cycles = evidence.cycles(span.name);
    return cycles.value <= near.value * (1.01 + 3 * std::max(cycles.noise, near.noise));
  });
  if (reached == spans.rbegin()) {
    throw Unclear("an L2 hit is no slower when the lines are spread over " + size(bytes(*reached)));
  }
  if (reached->number == 16) throw Unclear("latency rises from the smallest span on");
  const Figure far = evidence.cycles(spans.back().name);
  return {
      {fmt::format("An SM's address translation reaches {} at no cost.", size(bytes(*reached))),
       fmt::format("Spread over {}, an L2 hit takes {} cycles in place of {}.",
                   size(bytes(spans.back())), number(far), number(near))},
      far.value > 1.1 * near.value
          ? fmt::format("Group an SM's random accesses within {}.", size(bytes(*reached)))
          : fmt::format("Up to {}, it is not worth arranging data for.", size(bytes(spans.back()))),
      bytes(*reached)};
}

Answer loaded_latency(Evidence& evidence) {
  const std::vector<Step> loads = evidence.series("loaded/warps:", "", 3);
  const auto rate = [&](const Step& load) { return evidence.bandwidth(load.name).value; };
  const double most = rate(std::ranges::max(loads, {}, rate));
  const double busy = 0.9 * most;
  const auto after =
      std::ranges::find_if(loads, [&](const Step& load) { return rate(load) >= busy; });
  const Figure idle = evidence.cycles(loads.front().name);
  Figure loaded = evidence.cycles(after->name);
  if (after != loads.begin()) {
    const Step& before = after[-1];
    loaded.value = std::lerp(evidence.cycles(before.name).value, loaded.value,
                             (busy - rate(before)) / (rate(*after) - rate(before)));
  }
  return {
      {fmt::format("At 90% of the {} GB/s that such loads reach, a warp's load from DRAM takes {} "
                   "cycles, {} at {} GB/s.",
                   number(most), number(loaded), duration(loaded, idle),
                   number(rate(loads.front()))),
       fmt::format("That takes up to {} warps per SM; {} get {} GB/s, and wait {} cycles.",
                   after->number, loads.back().number, number(rate(loads.back())),
                   number(evidence.cycles(loads.back().name)))},
      fmt::format("In a kernel that keeps DRAM busy, prefetch {} cycles ahead.", number(loaded)),
      loaded.value};
}

Answer cache_hints(Evidence& evidence) {
  Answer answer{.value = 1};
  std::vector<std::string> advice;
  for (const auto& [table, cache] : {std::pair{"l2", "L2"}, {"l1", "L1"}}) {
    std::vector<Option> hints;
    for (const std::string hint : {"plain", "ldg", "ldcg", "ldcs", "ldlu", "ldcv"}) {
      hints.push_back(evidence.option(hint == "plain" ? "plain loads" : "__" + hint,
                                      fmt::format("hints/table:{}/stream:{}", table, hint)));
    }
    const Option best = best_of(hints);
    answer.sentences.push_back(
        best.name == hints[0].name
            ? fmt::format("With a table that fits {}, no hint on the stream beats plain loads.",
                          cache)
            : fmt::format("With a table that fits {}, reading the stream with {} is {} plain loads "
                          "({} against {} GB/s).",
                          cache, best.label, speed(best.rate, hints[0].rate), number(best.rate),
                          number(hints[0].rate)));
    advice.push_back(fmt::format("{} to keep the table in {}", best.label, cache));
    answer.value = std::max(answer.value, ratio(best.rate, hints[0].rate));
  }
  answer.advice = fmt::format("Read the stream with {}.", listed(advice));
  return answer;
}

Answer l2_persistence(Evidence& evidence) {
  const std::vector<Step> sizes = evidence.series("persistence/window:on/l2_percent:", "", 2);
  const auto plain = [&](const Step& table) {
    return evidence.rate(fmt::format("persistence/window:off/l2_percent:{}", table.number));
  };
  const auto gain = [&](const Step& table) {
    return ratio(evidence.rate(table.name), plain(table));
  };
  const Step best = std::ranges::max(sizes, {}, gain);
  return {{fmt::format("At best, for a table of {}% of L2, a persisting window is {} none.",
                       best.number, speed(evidence.rate(best.name), plain(best))),
           fmt::format("By the table's share of L2, it multiplies the speed by {}.",
                       listed(sizes,
                              [&](const Step& table) {
                                return fmt::format("{:.2f} at {}%", gain(table), table.number);
                              }))},
          gain(best) > 1 ? "Set a window on a table that is reread among streams, and compare it "
                           "with a hint on the streams."
                         : "Set no window.",
          gain(best)};
}

}  // namespace warpgauge::findings
