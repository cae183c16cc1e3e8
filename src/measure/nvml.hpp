// The little that the runner asks of NVML. Without the library or permission, it knows nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge::measure {

class Nvml {
 public:
  // By UUID, because NVML and CUDA number devices differently.
  explicit Nvml(const std::string& uuid);
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  [[nodiscard]] std::optional<std::string> driver_version() const;
  // Why the clocks are being held down right now, as NVML's bit mask.
  [[nodiscard]] std::uint64_t clock_events() const;

 private:
  template <typename... Arguments>
  bool call(const char* function, Arguments... arguments) const;

  void* library_ = nullptr;
  void* device_ = nullptr;
};

// Leaves out idleness and clocks that somebody set on purpose: neither disturbs a measurement.
std::vector<std::string> throttle_reasons(std::uint64_t clock_events);

}  // namespace warpgauge::measure
