// Sums up launches by kernel, shape and NVTX range, in memory that does not grow with their number.
#pragma once

#include <optional>
#include <unordered_map>

#include "profile/collected.hpp"
#include "profile/cupti_interface.hpp"
#include "profile/flushes.hpp"
#include "profile/inject/stack_frames.hpp"

namespace warpgauge::profile {

class Tallies {
 public:
  static constexpr std::size_t kMostShapes = 4096;

  explicit Tallies(const StackFrames& frames) : frames_(&frames) {}

  // Returns its place in shapes().
  std::size_t add(const cupti::KernelRecord& launch, int range, Phase phase);
  [[nodiscard]] std::uint64_t launches() const { return launches_; }
  [[nodiscard]] const std::vector<TimedShape>& shapes() const { return shapes_; }

 private:
  // Of a shape that has followed a flush.
  struct Tuning {
    Tally work;  // TimedShape::after_trials, as of the last trial
    std::uint64_t trials_in_a_row = 0;
    double last_ns = 0;  // of the last launch that was no trial

    void add_trial(Tally& after_trials);
  };

  void look_for_xla_trial(std::size_t place);
  TimedShape& shape_for(const cupti::KernelRecord& launch, int range, Phase phase);

  const StackFrames* frames_;
  Flushes flushes_;
  std::vector<TimedShape> shapes_;
  std::unordered_map<std::size_t, std::size_t> places_;  // in shapes_, by a hash of what it holds
  std::unordered_map<std::size_t, Tuning> tunings_;      // by the place in shapes_
  std::optional<std::vector<std::size_t>> since_xlas_tuner_;  // places, while they are few
  std::uint64_t launches_ = 0;
};

}  // namespace warpgauge::profile
