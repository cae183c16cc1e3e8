#include "profile/replay/choice.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/statistics.hpp"
#include "profile/collected_json.hpp"
#include "profile/kernel_names.hpp"
#include "profile/program/footprint.hpp"
#include "result/kernel_noise.hpp"

namespace warpgauge::profile {
namespace {

double distance_between(const CapturedLaunch& launch, const Timing& timing) {
  return std::abs(launch.ns / timing.kernel.time_ns - 1);
}

// Of those that took about the median time, the one with the most memory. Else the nearest.
std::optional<CapturedLaunch> best_capture(const Timing& timing, const Device& gpu,
                                           const std::vector<ProcessTimes>& processes) {
  const auto rank = [&](const CapturedLaunch& launch) {
    return std::pair(std::max(distance_between(launch, timing), kSameTime), !launch.is_thorough);
  };
  std::optional<CapturedLaunch> best;
  for (const ProcessTimes& process : processes) {
    for (const CapturedLaunch& launch : process.captures) {
      const TimedShape& its = process.shapes.at(launch.shape);
      if (its.shape != timing.shape || its.resources != timing.resources ||
          its.device >= std::ssize(process.gpus) ||
          process.gpus[its.device].device.name != gpu.name) {
        continue;
      }
      if (!best || rank(launch) < rank(*best)) best = launch;
    }
  }
  return best;
}

struct Candidate {
  std::size_t place = 0;
  double share = 0;
  std::optional<CapturedLaunch> launch;
  bool is_users = false;  // and not of one of NVIDIA's libraries
};

std::vector<Candidate> candidates_among(const Timings& timings,
                                        const std::vector<ProcessTimes>& processes) {
  std::vector<Candidate> all;
  for (std::size_t place = 0; place < timings.all.size(); ++place) {
    const Timing& timing = timings.all[place];
    const Kernel& kernel = timing.kernel;
    if (kernel.warm_up || timing.shape.blocks() == 0) continue;
    std::optional<CapturedLaunch> launch =
        best_capture(timing, timings.gpus[kernel.gpu], processes);
    const bool from_nvidia = (launch && launch->from_nvidia) || is_named_as_nvidias(kernel.name) ||
                             waits_for_other_gpus(kernel.symbol);
    if (launch) launch->from_nvidia = from_nvidia;
    all.push_back({place, kernel.share.value_or(0), launch, !from_nvidia});
  }
  return all;
}

// XLA puts small tensors into the dead parts of large ones. Unless the kernels that write them are
// counted, they seem to read the large one, and hide its round trip.
bool may_hide_round_trip(const Kernel& kernel, const Device& gpu) {
  return kernel.library == "XLA" && kernel.time_ns * 1e-9 * gpu.peak_dram_bytes_per_second >
                                        static_cast<double>(fewest_bytes_of_round_trip(gpu));
}

}  // namespace

std::vector<Target> choose_targets(Timings& timings, const std::vector<ProcessTimes>& processes,
                                   const Store& store, Coverage coverage) {
  constexpr double kCovered = 0.95;
  const bool takes_all = coverage == Coverage::all_kernels;
  const std::size_t most_targets = takes_all ? 200 : 60;
  const std::vector<Candidate> all = candidates_among(timings, processes);
  double share_left = 0;
  for (const Candidate& each : all) share_left += each.is_users ? each.share : 0;
  const double negligible = (1 - kCovered) * share_left;

  std::vector<Target> targets;
  for (const auto& [place, share, launch, is_users] : all) {
    Kernel& kernel = timings.all[place].kernel;
    const bool is_needed = is_users && (share_left > negligible ||
                                        may_hide_round_trip(kernel, timings.gpus[kernel.gpu]));
    if (!takes_all && !is_needed && share < kShareThatMatters - kRounding) continue;
    if (is_users) share_left -= share;
    if (waits_for_other_gpus(kernel.symbol)) {
      kernel.replay = {.reason = "it waits for other GPUs"};
      continue;
    }
    if (!is_users && !takes_all) {
      kernel.replay = {.reason = kSkippedAsNvidias};
      continue;
    }
    if (!launch) {
      kernel.replay = {.reason = "none of its launches could be captured"};
      continue;
    }
    const auto same = std::ranges::find(targets, launch->capture,
                                        [](const Target& other) { return other.launch.capture; });
    if (same != targets.end()) {
      same->timings.push_back(place);
    } else if (targets.size() < most_targets) {
      targets.push_back(
          {*launch, nlohmann::json::parse(store.read(launch->capture)).get<Capture>(), {place}});
    }
  }
  return targets;
}

}  // namespace warpgauge::profile
