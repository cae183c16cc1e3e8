// Hardware counters, through CUPTI's range profiler.
#pragma once

#include <functional>
#include <memory>

#include "measure/metrics.hpp"

namespace warpgauge::measure {

class Profiler {
 public:
  // Throws, with the cause and the remedy, where counters cannot be read.
  static std::unique_ptr<Profiler> open(int device);
  virtual ~Profiler() = default;

  // The counters do not all fit the hardware at once, so this repeats `prepare`, uncounted, and
  // `launch`. Both wait for their work.  Nothing is counted outside this call.
  virtual Counts count(const std::function<void()>& prepare,
                       const std::function<void()>& launch) = 0;
};

}  // namespace warpgauge::measure
