#include "measure/watchdog.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "supervise/troubles.hpp"

namespace warpgauge::measure {

int slowdown_for_watchdog(const Entry& entry, const Device& device,
                          const std::function<double(const Case&)>& seconds_of_one_launch) {
  constexpr int kTrialSlowdown = 16;
  const auto shortened_by = [&](int slowdown) {
    Device slower = device;
    slower.slowdown = slowdown;
    return entry.define(slower);
  };
  const Case trial = shortened_by(kTrialSlowdown);
  if (trial.observe) return 1;  // it may be about what a first launch does
  const double seconds = seconds_of_one_launch(trial);
  require(seconds <= kLongestWatchedLaunchSeconds,
          message(Trouble::too_long_for_watchdog, {fmt::format("{:.1f}", seconds)}));

  const double seconds_per_unit =
      seconds / static_cast<double>(std::max<std::uint64_t>(1, trial.work.count));
  int slowdown = 1;
  while (slowdown < kTrialSlowdown &&
         seconds_per_unit * static_cast<double>(shortened_by(slowdown).work.count) >
             kLongestWatchedLaunchSeconds) {
    slowdown *= 2;
  }
  return slowdown;
}

}  // namespace warpgauge::measure
