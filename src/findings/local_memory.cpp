// How local memory is laid out, filled and reserved.
#include <algorithm>
#include <cmath>

#include "findings/answers.hpp"
#include "findings/phrases.hpp"

namespace warpgauge::findings {
namespace {

struct Knee {
  int last_fit = 0;    // words
  int first_miss = 0;  // 0 if the array never fell out of L1
};

Knee l1_knee(Evidence& evidence, int width) {
  const std::vector<Step> sizes =
      evidence.series(fmt::format("layout/width:{}/words:", width), "", 2);
  // One threshold for every width, well between a hit in L1 and one in L2.
  const double miss = 4 * evidence.cycles("layout/width:4/words:256").value;
  Knee knee;
  for (const Step& size : sizes) {
    if (evidence.cycles(size.name).value > miss) return {knee.last_fit, size.number};
    knee.last_fit = size.number;
  }
  return knee;
}

std::string sector_witness(Evidence& evidence) {
  std::vector<std::string> counts;
  for (const int width : {4, 8, 16}) {
    // The smallest, whose lap to warm L1 adds the fewest loads.
    const CaseRecord& record =
        evidence.record(evidence.series(fmt::format("layout/width:{}/words:", width)).front().name);
    const auto sectors = record.counted.find("local_load_sectors");
    if (sectors == record.counted.end() || !record.work)
      return "`run --counters` adds the sectors per load as a second witness.";
    counts.push_back(fmt::format("{:.1f} for {} bytes",
                                 sectors->second / static_cast<double>(record.work->count), width));
  }
  return fmt::format("The hardware's count of sectors in one lane's load is {}.", listed(counts));
}

}  // namespace

Answer local_interleave(Evidence& evidence) {
  const Knee narrow = l1_knee(evidence, 4);
  if (narrow.first_miss == 0) throw Missing("no array in it was large enough to fall out of L1");
  if (narrow.first_miss > 2 * narrow.last_fit)
    throw Missing("its sizes are too far apart to place the knee");
  // Whole elements would multiply the words that fit by their width. A size on the knee itself can
  // fall either way, so a knee has moved only if it is beyond that.
  const auto moved = [&](int width, int factor) {
    const Knee knee = l1_knee(evidence, width);
    const bool beyond =
        knee.last_fit > narrow.first_miss && knee.last_fit >= factor * narrow.last_fit;
    if (!beyond && knee.first_miss == 0 && factor == 2)
      throw Missing("its arrays of wide elements are too small");
    return beyond;
  };
  int unit = 4;
  if (moved(8, 2) && moved(16, 2)) unit = moved(16, 4) ? 16 : 8;
  std::vector<std::string> knees;
  for (const int width : {4, 8, 16}) {
    const Knee knee = l1_knee(evidence, width);
    knees.push_back(knee.first_miss == 0
                        ? fmt::format("beyond {} with {}-byte elements", knee.last_fit, width)
                        : fmt::format("between {} and {} with {}-byte elements", knee.last_fit,
                                      knee.first_miss, width));
  }
  return {
      {unit == 4
           ? "As two 32-bit words: wider elements do not let more of one thread's array stay in L1."
           : fmt::format(
                 "As one unit: elements of up to {} bytes let more of one thread's array stay "
                 "in L1.",
                 unit),
       fmt::format("In words, the array falls out of L1 {}.", listed(knees)),
       sector_witness(evidence)},
      unit == 4
          ? "Wide local elements save instructions, but no cache lines or sectors."
          : fmt::format("Where lanes diverge, use {}-byte local elements: they touch fewer lines.",
                        unit),
      static_cast<double>(unit)};
}

Answer local_divergence(Evidence& evidence) {
  const auto rate = [&](const char* op, int distinct) {
    return evidence.rate(fmt::format("coalescing/space:local/op:{}/distinct:{}", op, distinct));
  };
  const std::string steps = listed(
      evidence.series("coalescing/space:local/op:load/distinct:", "", 2), [&](const Step& step) {
        return fmt::format("{} with {}", number(evidence.rate(step.name)), step.number);
      });
  const bool hurts =
      above(rate("load", 1), rate("load", 32)) || above(rate("store", 1), rate("store", 32));
  return {
      {fmt::format("With 32 different indices in a warp in place of one, a load {} and a store {}.",
                   cost(rate("load", 1), rate("load", 32)),
                   cost(rate("store", 1), rate("store", 32))),
       fmt::format("By distinct indices, the billions of loads a second are {}.", steps)},
      hurts ? "Keep a local index equal across the warp, or move the array to shared memory with a "
              "column per thread."
            : "Lanes may index local arrays freely.",
      ratio(rate("load", 1), rate("load", 32))};
}

Answer local_initialisation(Evidence& evidence) {
  const std::vector<Step> lookups = evidence.series("table/in:local/lookups:");
  const auto options = [&](int count) {
    std::vector<Option> all;
    for (const auto& [home, label] : {std::pair{"local", "a local table per thread"},
                                      {"constant", "constant memory"},
                                      {"global", "global memory"},
                                      {"shared", "a shared table per block"}}) {
      all.push_back(evidence.option(label, fmt::format("table/in:{}/lookups:{}", home, count)));
    }
    return all;
  };
  const std::vector<Option> few = options(lookups.front().number);
  const Option best = best_of(few);
  const Figure ready = best_of({few[1], few[2]}).rate;
  Answer answer{
      {fmt::format("For threads that look up {} words of a 64-word table, initialising it per "
                   "thread in local memory {}, and per block in shared memory {}, against a "
                   "table that is already there.",
                   lookups.front().number, cost(ready, few[0].rate), cost(ready, few[3].rate)),
       fmt::format("In billions of lookups a second, that is {}.", rates_of(few))},
      best.name == few[0].name ? "A local initialiser is as good as any."
                               : fmt::format("For short threads, use {}.", best.label),
      ratio(ready, few[0].rate)};
  if (lookups.size() > 1) {
    const std::vector<Option> many = options(lookups.back().number);
    const Option other = best_of({many.begin() + 1, many.end()});
    answer.sentences.push_back(fmt::format("With {} lookups, the local table is {} {}.",
                                           lookups.back().number, speed(many[0].rate, other.rate),
                                           other.label));
  }
  return answer;
}

Answer local_privacy(Evidence& evidence) {
  const std::string name = "privacy/probe:addresses";
  const auto seen = [&](const char* what) { return evidence.observed(name, what); };
  const auto threads = static_cast<double>(evidence.record(name).work.value_or(WorkRecord{}).count);
  const bool own = seen("threads_finding_own_contents") == threads;
  const bool known = seen("runtime_knows_local") != 0;
  return {
      {fmt::format("{}: {} threads saw their local array at {} address{}, and {} of them found "
                   "their own contents through a neighbour's pointer to it.",
                   own && !known ? "No" : "Yes", threads, seen("local_addresses"),
                   seen("local_addresses") == 1 ? "" : "es", seen("threads_finding_own_contents")),
       fmt::format("A __shared__ array had {} copies in {} blocks.", seen("shared_copies"),
                   evidence.record(name).launch.value_or(LaunchRecord{}).blocks),
       fmt::format("The runtime {} the local address, and {} a global one.",
                   known ? "knows" : "does not know",
                   seen("runtime_knows_global") != 0 ? "knows" : "does not know")},
      own ? "Never hand a pointer to a local variable to another thread: it gets its own "
            "variable, with no error. Use shared or global memory."
          : "CUDA does not promise this; exchange data through shared or global memory.",
      seen("local_addresses")};
}

Answer local_reservation(Evidence& evidence) {
  constexpr double kMebibyte = 1 << 20;
  const std::vector<Step> frames = evidence.series("reservation/frame_kib:");
  const Step& largest = frames.back();
  const double reserved = evidence.observed(largest.name, "reserved_bytes");
  const double returned = evidence.observed(largest.name, "returned_bytes");
  const double threads = 1.0 * evidence.device().sm_count * evidence.device().max_threads_per_sm;
  const bool for_all = reserved >= threads * largest.number * 1024 / 4;
  return {
      {fmt::format(
           "One thread with a {} KiB frame took {:.0f} MiB of device memory{}.", largest.number,
           reserved / kMebibyte,
           for_all ? fmt::format(
                         ": the frame is reserved for all {:.0f} threads that this GPU can hold",
                         threads)
                   : ""),
       fmt::format("On top of what a process starts with, the MiB taken are {}.",
                   listed(frames,
                          [&](const Step& frame) {
                            return fmt::format(
                                "{:.0f} for {} KiB",
                                evidence.observed(frame.name, "reserved_bytes") / kMebibyte,
                                frame.number);
                          }))},
      for_all
          ? fmt::format("Keep large per-thread buffers in global memory. "
                        "cudaDeviceSetLimit(cudaLimitStackSize, ...) after the launch gave {:.0f} "
                        "MiB back.",
                        returned / kMebibyte)
          : "Frames of this size need no special care.",
      reserved};
}

}  // namespace warpgauge::findings
