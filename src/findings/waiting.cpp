// What a thread waits for, and how the waiting is hidden.
#include <algorithm>

#include "findings/answers.hpp"
#include "findings/phrases.hpp"

namespace warpgauge::findings {
namespace {

// How many cycles `with` takes more than `without`; 0 within the noise.
double added_cycles(Figure with, Figure without) {
  return above(with, without) ? with.value - without.value : 0;
}

struct Ladder {
  Option plain;
  Option best;
};

// `suffix` names the work and the occupancy.
Ladder climb(Evidence& evidence, const std::string& suffix) {
  std::vector<Option> rungs = {evidence.option("the plain loop", "prefetch/rung:plain/" + suffix)};
  for (const auto& [rung, label] : {std::pair{"double_buffer", "a second buffer"},
                                    {"register", "a register prefetch"},
                                    {"register_pinned", "a pinned register prefetch"}}) {
    rungs.push_back(evidence.option(label, fmt::format("prefetch/rung:{}/{}", rung, suffix)));
  }
  for (const auto& [rung, label] : {std::pair{"cp_async", "cp.async"}, {"tma", "TMA"}}) {
    for (const Step& stages :
         evidence.series(fmt::format("prefetch/rung:{}/stages:", rung), "/" + suffix, 0)) {
      rungs.push_back(
          evidence.option(fmt::format("{} with {} stages", label, stages.number), stages.name));
    }
  }
  return {rungs.front(), best_of(rungs)};
}

std::string gain(const Ladder& ladder) {
  if (ladder.best.name == ladder.plain.name) return "nothing beats the plain loop";
  return fmt::format("{} is {} the plain loop", ladder.best.label,
                     speed(ladder.best.rate, ladder.plain.rate));
}

// The ladder that gains most, over the amounts of work, and that amount.
std::pair<Ladder, int> best_ladder(Evidence& evidence, const std::string& occupancy) {
  std::vector<std::pair<Ladder, int>> ladders;
  for (const Step& work : evidence.series("prefetch/rung:plain/work:", "/" + occupancy)) {
    ladders.emplace_back(climb(evidence, fmt::format("work:{}/{}", work.number, occupancy)),
                         work.number);
  }
  return std::ranges::max(ladders, {}, [](const auto& entry) {
    return ratio(entry.first.best.rate, entry.first.plain.rate);
  });
}

}  // namespace

Answer load_blocking(Evidence& evidence) {
  const auto cycles = [&](const char* load, int work) {
    return evidence.cycles(fmt::format("blocking/load:{}/work:{}", load, work));
  };
  const double latency = cycles("pending", 0).value;
  const std::vector<Step> amounts = evidence.series("blocking/load:none/work:");
  const int work = amounts.back().number;
  if (cycles("none", work).value < 0.9 * latency)
    throw Missing("its work is too short to hide a load");
  const double pending = added_cycles(cycles("pending", work), cycles("none", work));
  const double used = added_cycles(cycles("used", work), cycles("none", work));
  const bool at_use = pending < latency / 2;
  const auto enough = std::ranges::find_if(amounts, [&](const Step& amount) {
    return cycles("none", amount.number).value >= 0.9 * latency;
  });
  return {{fmt::format("When {}: a load of {} cycles adds {:.0f} cycles to a chain of {} "
                       "independent multiply-adds, and {:.0f} if they need its value.",
                       at_use ? "first used" : "issued", number(latency), pending, work, used),
           fmt::format("By the multiply-adds between issue and use, a round's cycles are {}.",
                       listed(evidence.series("blocking/load:pending/work:"),
                              [&](const Step& step) {
                                return fmt::format("{} with {}", number(evidence.cycles(step.name)),
                                                   step.number);
                              }))},
          at_use
              ? fmt::format("Issue loads early: about {} dependent multiply-adds hide a hit in L2.",
                            enough->number)
              : "Issuing loads early gains nothing; hide them with more warps.",
          pending};
}

Answer store_blocking(Evidence& evidence) {
  const Figure issue = evidence.cycles("blocking/step:store");
  const Figure fenced = evidence.cycles("blocking/step:store_and_fence");
  const Figure fence = evidence.cycles("blocking/step:fence");
  const bool blocks = issue.value > fenced.value / 4;
  return {
      {fmt::format("{}: a thread issues a global store every {} cycles, while a store and a "
                   "__threadfence() together take {}.",
                   blocks ? "Yes" : "No", number(issue), number(fenced)),
       fmt::format("With no store in flight, the fence takes {} cycles.", number(fence))},
      blocks
          ? "Stores stall like loads: keep enough warps to hide them."
          : "Store and go on; where others must see the data, fence once after a batch of stores.",
      issue.value};
}

Answer barrier_cost(Evidence& evidence) {
  const std::vector<Step> sizes = evidence.series("barrier/work:0/load:none/threads:");
  const int threads = evidence.series("barrier/work:128/load:pending/threads:").front().number;
  const auto cycles = [&](const char* load) {
    return evidence.cycles(fmt::format("barrier/work:128/load:{}/threads:{}", load, threads));
  };
  const double pending = added_cycles(cycles("pending"), cycles("none"));
  const double used = added_cycles(cycles("used"), cycles("none"));
  const bool waits = pending > used / 2;
  return {
      {fmt::format(
           "A barrier takes {} cycles in a block of {} threads, and it {} for a load in flight.",
           number(evidence.cycles(sizes.back().name)), sizes.back().number,
           waits ? "waits" : "does not wait"),
       fmt::format("By threads, with the loop around it, the cycles are {}.",
                   listed(sizes,
                          [&](const Step& size) {
                            return fmt::format("{} for {}", number(evidence.cycles(size.name)),
                                               size.number);
                          })),
       fmt::format(
           "A load pending across the barrier adds {:.0f} cycles, and one whose value is needed "
           "at once adds {:.0f}.",
           pending, used)},
      fmt::format("Issue the next tile's loads {} the barrier{}.", waits ? "after" : "before",
                  above(evidence.cycles(sizes.back().name), evidence.cycles(sizes.front().name))
                      ? ", and where barriers are frequent, use smaller blocks"
                      : ""),
      evidence.cycles(sizes.back().name).value};
}

Answer latency_hiding(Evidence& evidence) {
  constexpr double kSaturated = 0.9;
  constexpr int kWarpLoadBytes = 128;
  const std::vector<Step> occupancies = evidence.series("hiding/warps:", "/loads:1");
  const auto depths = [&](int warps) {
    return evidence.series(fmt::format("hiding/warps:{}/loads:", warps));
  };
  double top = 0;
  for (const Step& warps : occupancies) {
    for (const Step& loads : depths(warps.number))
      top = std::max(top, evidence.bandwidth(loads.name).value);
  }
  if (top * 1e9 < 0.7 * evidence.device().peak_dram_bytes_per_second)
    throw Missing("none of its cases comes near the DRAM peak");
  std::vector<std::pair<int, int>> enough;  // warps, loads
  for (const Step& warps : occupancies) {
    const std::vector<Step> steps = depths(warps.number);
    const auto first = std::ranges::find_if(steps, [&](const Step& loads) {
      return evidence.bandwidth(loads.name).value >= kSaturated * top;
    });
    if (first != steps.end()) enough.emplace_back(warps.number, first->number);
  }
  const auto in_flight = [](std::pair<int, int> shape) {
    return 1.0 * shape.first * shape.second * kWarpLoadBytes;
  };
  const std::pair<int, int> least = std::ranges::min(enough, {}, in_flight);
  const double seconds =
      evidence.cycles("latency/level:dram").value / evidence.clock_hz("latency/level:dram").value;
  const double by_littles_law = top * 1e9 * seconds / std::max(1, evidence.device().sm_count);
  return {{fmt::format("It takes {} KiB in flight per SM to reach 90% of the best read, {} GB/s.",
                       number(in_flight(least) / 1024), number(top)),
           fmt::format("With 4-byte loads per thread, that takes {}.",
                       listed(enough,
                              [](std::pair<int, int> shape) {
                                return fmt::format("{} at {} warps", shape.second, shape.first);
                              })),
           fmt::format("Little's law, with the {:.0f} ns of an idle DRAM, asks for {} KiB.",
                       seconds * 1e9, number(by_littles_law / 1024))},
          fmt::format(
              "Keep warps times bytes in flight per thread at {:.0f} or more on each SM; a 16-byte "
              "load counts as four.",
              in_flight(least) / 32),
          in_flight(least)};
}

Answer prefetch_gain(Evidence& evidence) {
  const auto [alone, work] = best_ladder(evidence, "blocks_per_sm:1");
  const Step most =
      evidence.series(fmt::format("prefetch/rung:plain/work:{}/blocks_per_sm:", work)).back();
  const Ladder crowded =
      climb(evidence, fmt::format("work:{}/blocks_per_sm:{}", work, most.number));
  const auto [large, large_work] = best_ladder(evidence, "tile_kib:16");
  Answer answer{{fmt::format("With one block per SM and {} multiply-adds per 16 bytes, {}", work,
                             gain(alone))},
                "",
                ratio(alone.best.rate, alone.plain.rate)};
  if (most.number > 1) {
    answer.sentences[0] += fmt::format("; with {} blocks, {}", most.number, gain(crowded));
  }
  answer.sentences[0] += ".";
  const std::string as_written =
      fmt::format("prefetch/rung:register/work:{}/blocks_per_sm:1", work);
  std::string costly = "With 16 KiB tiles, where each buffer costs occupancy, " + gain(large);
  if (large.best.name != large.plain.name) {
    costly += fmt::format(" at {} multiply-adds, with {:.0f}% occupancy against {:.0f}%",
                          large_work, evidence.occupancy_percent(large.best.name),
                          evidence.occupancy_percent(large.plain.name));
  }
  answer.sentences.push_back(costly + ".");
  if (evidence.record(as_written).observations.contains("load_overlaps_work")) {
    answer.sentences.push_back(fmt::format(
        "A register prefetch as usually written {} the compiler, and is {} the plain loop.",
        evidence.observed(as_written, "load_overlaps_work") != 0 ? "survives" : "is undone by",
        speed(evidence.rate(as_written), alone.plain.rate)));
  }
  answer.advice = fmt::format(
      "With one block per SM, use {}{}; with 16 KiB tiles and as many blocks as fit, {}.",
      alone.best.label,
      most.number > 1 ? fmt::format("; with {}, {}", most.number, crowded.best.label) : "",
      large.best.label);
  return answer;
}

}  // namespace warpgauge::findings
