// The part of L2 that a case sets aside. It belongs to this process's CUDA context, and is no
// setting of the GPU.
#pragma once

#include <cstddef>
#include <optional>

#include <driver_types.h>

namespace warpgauge::measure {

class L2Priorities {
 public:
  L2Priorities() = default;
  L2Priorities(const L2Priorities&) = delete;
  L2Priorities& operator=(const L2Priorities&) = delete;
  // Makes all lines equal again, also those that a kernel marked by itself: they would shrink the
  // next case's L2.
  ~L2Priorities();

  // As much of these bytes as the GPU allows. Throws Unsupported if it allows none.
  void set_aside(void* first, std::size_t bytes);
  [[nodiscard]] const cudaAccessPolicyWindow& window() const { return window_; }

 private:
  cudaAccessPolicyWindow window_{};
  std::optional<std::size_t> limit_before_;
};

}  // namespace warpgauge::measure
