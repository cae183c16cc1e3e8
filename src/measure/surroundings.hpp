// The GPU as this process finds it, and who else is on it.
#pragma once

#include <chrono>

#include "measure/neighbours.hpp"
#include "supervise/child.hpp"

namespace warpgauge::measure {

class Surroundings {
 public:
  // Opens the device.
  Surroundings(const supervise::Assignment& assignment, const supervise::Journal& journal);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Nvml& nvml() const { return nvml_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] Build build() const;

  // Journals what is doubtful about the device itself.
  void warn_of_device() const;
  // Journals any other process. Looking takes some milliseconds, so the second does it only now
  // and then.
  void look();
  void look_if_due();
  // At the latest look.
  [[nodiscard]] bool contended() const { return contended_; }

 private:
  const supervise::Journal& journal_;
  Nvml nvml_;
  ProcessList processes_;
  Device device_;  // after the list, which must be taken before there is a context
  Stream stream_;
  Witness witness_;
  bool contended_ = false;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace warpgauge::measure
