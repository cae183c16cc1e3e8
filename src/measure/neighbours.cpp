#include "measure/neighbours.hpp"

#include <algorithm>
#include <thread>

#include "kernels/witness.hpp"

namespace warpgauge::measure {

ProcessList::ProcessList(const Nvml& nvml, std::chrono::milliseconds patience)
    : nvml_(nvml), before_(nvml.processes()) {
  constexpr std::chrono::milliseconds kStep{50};
  for (; !before_.empty() && patience >= kStep; patience -= kStep) {
    std::this_thread::sleep_for(kStep);
    before_ = nvml.processes();
  }
}

bool ProcessList::has_others() const {
  const std::vector<unsigned> now = nvml_.processes();
  // A single one is this process, unless it was there first.
  return now.size() > 1 || (now.size() == 1 && std::ranges::count(before_, now.front()) > 0);
}

bool Witness::sees_others() const {
  using std::chrono::milliseconds;
  // A time slice is about 2 ms. The long look tells a neighbour from a moment of the driver's own.
  return share_absent(milliseconds(8)) > 0 && share_absent(milliseconds(80)) > 0.05;
}

double Witness::share_absent(std::chrono::nanoseconds span) const {
  check(kernels::runner::witness(stream_, span.count(), absent_.get()), "watching for neighbours");
  check(cudaStreamSynchronize(stream_), "watching for neighbours");
  return static_cast<double>(*absent_) / static_cast<double>(span.count());
}

}  // namespace warpgauge::measure
