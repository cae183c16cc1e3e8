// The one timing loop.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "kernels/runner.hpp"
#include "run/measure/cuda.hpp"
#include "run/measure/nvml.hpp"
#include "run/measure/sample.hpp"
#include "warpgauge/case.hpp"
#include "warpgauge/result.hpp"

namespace warpgauge::measure {

// How a sample of a case is taken.
struct Sampling {
  Cache cache = Cache::warm;
  bool launch_blocks = false;
  // Only the last launch's cycles are kept, and are held against the time of that launch alone.
  bool counts_cycles = false;
  int launches = 1;
  // Whether a warm sample first repeats the launch, untimed.
  bool primed = true;
  // Enqueues what puts the launch's buffers, or L1, back. It precedes every launch, outside the
  // time.
  std::function<void()> restore;

  [[nodiscard]] bool one_by_one() const {
    return cache == Cache::cold || counts_cycles || restore != nullptr;
  }
};

// The samples of one case: how they are taken, and those that were taken before they were due.
struct Series {
  Sampling sampling;
  std::deque<Sample> ahead;
  int at_a_time = 1;
};

// How many launches make a sample so long, as far as one sample can hold them.
int launches_to_last(double seconds, double seconds_per_launch, Cache cache);

class Stopwatch {
 public:
  using Enqueue = std::function<void()>;

  // Returns once the SM clock is steady.
  Stopwatch(const Device& device, const Nvml& nvml, cudaStream_t stream);

  // Keeps the GPU busy until its clock has stopped changing, or for two seconds.
  void warm_up();
  // Warms up on the case itself, and settles `launches` and `primed` for the samples that follow.
  Series calibrate(const Enqueue& enqueue, Sampling sampling);
  // `wanted` is the number of samples that the caller still needs, with this one.
  Sample next(const Enqueue& enqueue, Series& series, int wanted);
  // Samples back to back; only one if the stream cannot be blocked until all are queued.
  std::deque<Sample> time(const Enqueue& enqueue, const Sampling& sampling, int count = 1);

  // Enqueues whatever leaves the caches as the case declares them, for its next launch.
  void prepare_caches(const Enqueue& enqueue, const Sampling& sampling);

  // Whether launching has waited for the GPU: in this case, or in every one, as under a profiler.
  [[nodiscard]] bool launches_block() const { return !blocking_works_; }
  // Forgets that, if only an earlier case did it.
  void begin_case();
  // What is doubtful about every sample of this case.
  [[nodiscard]] std::vector<Warning> warnings() const;

 private:
  // Whether the GPU waited until all of it was enqueued.
  bool enqueue_while_blocked(const Enqueue& enqueue_all);
  void enqueue_samples(const Enqueue& enqueue, const Sampling& sampling, int count);
  void enqueue_stamp(int number);

  [[nodiscard]] double sm_clock_hz(int sample) const;

  const Nvml& nvml_;
  cudaStream_t stream_;
  int sm_count_;
  double write_back_seconds_;  // for DRAM to take all of L2; infinite if its peak is unknown
  std::uint64_t eviction_words_;
  DeviceMemory eviction_buffer_;
  Mapped<kernels::runner::StreamBlocker> blocker_;
  Mapped<kernels::runner::ClockStamp> stamps_;  // one per SM before and after each sample
  std::vector<Event> events_;                   // start, stop, start, stop, ...
  bool blocking_works_ = true;
  bool every_launch_blocks_ = false;
  bool clock_settled_ = false;
  double steady_clock_hz_ = 0;
  double last_clock_hz_ = 0;
};

}  // namespace warpgauge::measure
