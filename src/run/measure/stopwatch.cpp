#include "run/measure/stopwatch.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "run/measure/memory_budget.hpp"

namespace warpgauge::measure {
namespace {

namespace kernel = kernels::runner;

constexpr double kShortestSampleSeconds = 1e-3;
// Far below the depth of the launch queue, where enqueueing would wait for the blocked stream.
constexpr int kMostLaunches = 64;
// In one queue. NVML is asked about throttling only after the last of them.
constexpr int kMostSamples = 5;
constexpr std::uint64_t kBlockerTimeoutNs = 200'000'000;
constexpr double kSteady = 0.005;
constexpr double kNegligible = 0.0025;
constexpr double kThrottledBelow = 0.98;

bool steady(double a, double b) { return std::abs(a - b) <= kSteady * b; }

}  // namespace

int launches_to_last(double seconds, double seconds_per_launch, Cache cache) {
  // Emptying L2 before each launch takes far longer than a short launch does.
  const int most = cache == Cache::cold ? kMostLaunches / 4 : kMostLaunches;
  return static_cast<int>(std::min<double>(most, std::ceil(seconds / seconds_per_launch)));
}

Stopwatch::Stopwatch(const Device& device, const Nvml& nvml, cudaStream_t stream)
    : nvml_(nvml),
      stream_(stream),
      sm_count_(device.sm_count),
      write_back_seconds_(static_cast<double>(device.l2_bytes) / device.peak_dram_bytes_per_second),
      eviction_words_(eviction_bytes(device) / sizeof(std::uint32_t)),
      eviction_buffer_(allocate_words(eviction_words_)),
      blocker_(allocate_mapped<kernel::StreamBlocker>()),
      stamps_(allocate_mapped<kernel::ClockStamp>(std::size_t{kMostSamples + 1} * sm_count_)) {
  for (int i = 0; i < 2 * kMostLaunches; ++i) events_.push_back(make_event());
  check(cudaMemsetAsync(eviction_buffer_.get(), 1, eviction_words_ * sizeof(std::uint32_t), stream),
        "filling the eviction buffer");
  // Kernels load on first use, which can wait for the GPU: the stream must not be blocked then.
  enqueue_samples([this] { check(kernel::spin(stream_, 1, 0), "warming up"); }, {Cache::cold}, 1);
  warm_up();
}

void Stopwatch::warm_up() {
  constexpr std::uint64_t kStepNs = 5'000'000;
  constexpr int kSteadySteps = 20;
  constexpr int kMostSteps = 400;
  const auto spin = [this] { check(kernel::spin(stream_, sm_count_, kStepNs / 2), "warming up"); };
  int steps_alike = 0;
  for (int step = 0; step < kMostSteps && steps_alike < kSteadySteps; ++step) {
    const double clock = time(spin, {}).front().sm_clock_hz;
    if (steady(clock, steady_clock_hz_)) {
      ++steps_alike;
    } else {
      steps_alike = 0;
      steady_clock_hz_ = clock;
    }
  }
  clock_settled_ = steps_alike == kSteadySteps;
}

Series Stopwatch::calibrate(const Enqueue& enqueue, Sampling sampling) {
  constexpr int kMostTries = 8;
  if (sampling.restore) sampling.restore();
  // This loads the kernel and reserves its local memory, which a blocked stream would hold up. A
  // long launch is still running when the next is queued, and so it also primes that one.
  enqueue();
  sampling.launches = 1;
  sampling.primed = false;
  Series series;
  int tries = 1;
  for (;; ++tries) {
    const double before = last_clock_hz_;
    series.ahead = time(enqueue, sampling);
    if (tries == kMostTries || steady(last_clock_hz_, before)) break;
  }
  const double launch_seconds = series.ahead.front().seconds;
  sampling.launches = launches_to_last(kShortestSampleSeconds, launch_seconds, sampling.cache);
  // Each sample leaves the caches warm for the next, but L2 may write its dirty lines back while
  // the GPU is idle. That is nothing to a latency, and next to nothing to a long launch.
  sampling.primed = !sampling.counts_cycles && write_back_seconds_ > kNegligible * launch_seconds;
  if (sampling.restore) sampling.launches = std::min(sampling.launches, kMostLaunches / 2);
  if (sampling.launches > 1 || tries > 1) series.ahead.clear();  // else it is the first sample
  // Samples that follow each other without a pause need only one priming launch for them all.
  if (sampling.primed && !sampling.one_by_one())
    series.at_a_time = std::min(kMostSamples, kMostLaunches / sampling.launches);
  series.sampling = std::move(sampling);
  return series;
}

Sample Stopwatch::next(const Enqueue& enqueue, Series& series, int wanted) {
  if (series.ahead.empty()) {
    series.ahead = time(enqueue, series.sampling, std::clamp(wanted, 1, series.at_a_time));
    series.at_a_time = static_cast<int>(series.ahead.size());
  }
  Sample sample = std::move(series.ahead.front());
  series.ahead.pop_front();
  return sample;
}

std::deque<Sample> Stopwatch::time(const Enqueue& enqueue, const Sampling& sampling, int count) {
  const bool launch_blocks = sampling.launch_blocks;
  const auto enqueue_all = [&] { enqueue_samples(enqueue, sampling, count); };
  const bool blocks = blocking_works_ && !launch_blocks;
  const bool has_all = count > 1 && blocks && enqueue_while_blocked(enqueue_all);
  if (!has_all) count = 1;  // the host may be slow, or each launch may be hundreds of kernels
  // Once may be a host that was descheduled. Twice means that launches block, as under a profiler.
  if (blocks && !has_all)
    blocking_works_ = enqueue_while_blocked(enqueue_all) || enqueue_while_blocked(enqueue_all);
  if (!blocking_works_ || launch_blocks) enqueue_all();
  check(cudaStreamSynchronize(stream_), "running the kernel");

  const std::uint64_t clock_events = nvml_.clock_events();
  std::deque<Sample> samples(count);
  auto event = events_.begin();
  for (int number = 0; Sample & sample : samples) {
    last_clock_hz_ = sample.sm_clock_hz = sm_clock_hz(number++);
    sample.throttled_by =
        throttle_reasons(clock_events, sample.sm_clock_hz < kThrottledBelow * steady_clock_hz_);
    for (int left = sampling.one_by_one() ? sampling.launches : 1; left > 0; --left, event += 2) {
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, event[0].get(), event[1].get()),
            "reading the timer");
      sample.seconds += milliseconds * 1e-3 / sampling.launches;
      if (sampling.counts_cycles) sample.counted_launch_seconds = milliseconds * 1e-3;
    }
  }
  return samples;
}

void Stopwatch::begin_case() {
  if (blocking_works_ || every_launch_blocks_) return;
  const auto spin = [this] { check(kernel::spin(stream_, 1, 0), "warming up"); };
  blocking_works_ = enqueue_while_blocked(spin) || enqueue_while_blocked(spin);
  every_launch_blocks_ = !blocking_works_;
}

std::vector<Warning> Stopwatch::warnings() const {
  std::vector<Warning> warnings;
  if (!blocking_works_) {
    warnings.push_back(
        {WarningKind::blocking_launches, "launches block, so their cost is in the time"});
  }
  if (!clock_settled_)
    warnings.push_back({WarningKind::unstable_clock, "the SM clock did not settle"});
  return warnings;
}

// The GPU starts on a full queue, so the host's cost of launching falls outside the events.
bool Stopwatch::enqueue_while_blocked(const Enqueue& enqueue_all) {
  volatile kernel::StreamBlocker* blocker = blocker_.get();
  blocker->released = 0;
  blocker->timed_out = 0;
  check(kernel::block_stream(stream_, blocker, kBlockerTimeoutNs), "blocking the stream");
  enqueue_all();  // if this throws, the blocking kernel times out
  blocker->released = 1;
  check(cudaStreamSynchronize(stream_), "running the kernel");
  return blocker->timed_out == 0;
}

void Stopwatch::enqueue_samples(const Enqueue& enqueue, const Sampling& sampling, int count) {
  auto event = events_.begin();
  const int batch = sampling.one_by_one() ? 1 : sampling.launches;
  enqueue_stamp(0);
  for (int sample = 1; sample <= count; ++sample) {
    for (int left = sampling.launches; left > 0; left -= batch) {
      if (sampling.cache == Cache::cold || (sampling.primed && event == events_.begin())) {
        prepare_caches(enqueue, sampling);
      } else if (sampling.restore) {
        sampling.restore();
      }
      check(cudaEventRecord((event++)->get(), stream_), "starting the timer");
      for (int i = 0; i < batch; ++i) enqueue();
      check(cudaEventRecord((event++)->get(), stream_), "stopping the timer");
    }
    enqueue_stamp(sample);
  }
}

void Stopwatch::enqueue_stamp(int number) {
  check(
      kernel::stamp_clocks(stream_, stamps_.get() + std::ptrdiff_t{number} * sm_count_, sm_count_),
      "reading the clocks");
}

void Stopwatch::prepare_caches(const Enqueue& enqueue, const Sampling& sampling) {
  if (sampling.restore) sampling.restore();
  if (sampling.cache == Cache::cold) {
    check(kernel::read_through_l2(stream_, eviction_buffer_.get(), eviction_words_), "evicting L2");
    return;
  }
  enqueue();
  if (sampling.restore) sampling.restore();
}

// Cycles over nanoseconds between the two stamps: the median of the SMs that made both.
double Stopwatch::sm_clock_hz(int sample) const {
  const std::span<const kernel::ClockStamp> stamps(
      stamps_.get() + std::ptrdiff_t{sample} * sm_count_, std::size_t{2} * sm_count_);
  std::map<std::uint32_t, kernel::ClockStamp> before;
  for (const auto& stamp : stamps.first(sm_count_)) before[stamp.sm] = stamp;
  std::vector<double> clocks;
  for (const auto& after : stamps.last(sm_count_)) {
    const auto found = before.find(after.sm);
    if (found == before.end()) continue;
    clocks.push_back(1e9 * static_cast<double>(after.cycles - found->second.cycles) /
                     static_cast<double>(after.nanoseconds - found->second.nanoseconds));
  }
  if (clocks.empty()) throw std::runtime_error("no SM reported its clock");
  std::ranges::sort(clocks);
  return clocks[clocks.size() / 2];
}

}  // namespace warpgauge::measure
