#include "profile/inject/capture/selection.hpp"

#include <cmath>

namespace warpgauge::profile {

Interest Selection::interest_in(const void* function, std::size_t shape) {
  constexpr std::size_t kMostFirstSights = 1000;
  constexpr std::size_t kMostOfOneKernel = 32;
  const std::scoped_lock lock(mutex_);
  if (wanted_.erase(shape) > 0) {
    ++repeats_[shape];
    return Interest::matters;
  }
  if (first_sights_ == kMostFirstSights) return Interest::none;
  std::unordered_set<std::size_t>& shapes = seen_[function];
  if (shapes.size() == kMostOfOneKernel || !shapes.insert(shape).second) return Interest::none;
  ++first_sights_;
  return Interest::first_sight;
}

void Selection::note_capture(std::uint32_t call, std::size_t shape, const CapturedLaunch& launch) {
  const std::scoped_lock lock(mutex_);
  untimed_.try_emplace({call, shape}, launch);
  if (launch.from_nvidia) nvidias_.insert(shape);
}

void Selection::note_time(const cupti::KernelRecord& launch, std::size_t shape) {
  const std::scoped_lock lock(mutex_);
  auto entry =
      untimed_.extract({launch.correlation, hash_of_shape(launch.name, launch.grid, launch.block)});
  if (entry.empty()) return;
  entry.mapped().shape = shape;
  entry.mapped().ns = static_cast<double>(launch.end - launch.start);
  timed_.push_back(entry.mapped());
}

std::vector<CapturedLaunch> Selection::review(const std::vector<TimedShape>& shapes) {
  constexpr int kMostRepeats = 3;
  const std::scoped_lock lock(mutex_);
  double total_ns = 0;
  for (const TimedShape& timed : shapes) {
    if (!nvidias_.contains(hash_of(timed.shape))) total_ns += timed.all.total_ns;
  }
  wanted_.clear();
  for (const TimedShape& timed : shapes) {
    if (timed.all.total_ns < kShareThatMatters * total_ns || timed.all.samples.empty()) continue;
    const std::size_t shape = hash_of(timed.shape);
    if (nvidias_.contains(shape)) continue;
    std::vector<Sample> samples = timed.all.samples;
    const auto median = samples.begin() + std::ssize(samples) / 2;
    std::ranges::nth_element(samples, median, {}, &Sample::ns);
    const auto will_do = [&](const CapturedLaunch& captured) {
      const TimedShape& its = shapes[captured.shape];
      return captured.is_thorough && its.shape == timed.shape && its.resources == timed.resources &&
             std::abs(captured.ns / median->ns - 1) <= kSameTime;
    };
    const auto is_under_way = [&](const auto& entry) { return entry.first.second == shape; };
    if (repeats_[shape] < kMostRepeats && std::ranges::none_of(timed_, will_do) &&
        std::ranges::none_of(untimed_, is_under_way)) {
      wanted_.insert(shape);
    }
  }
  return timed_;
}

}  // namespace warpgauge::profile
