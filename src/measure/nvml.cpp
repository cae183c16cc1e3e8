// Loaded at run time, and declared here: the library comes with the driver, and not every toolkit
// has its header.
#include "measure/nvml.hpp"

#include <array>
#include <utility>

#include <dlfcn.h>

namespace warpgauge::measure {

template <typename... Arguments>
bool Nvml::call(const char* function, Arguments... arguments) const {
  void* address = library_ == nullptr ? nullptr : dlsym(library_, function);
  return address != nullptr && reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
}

Nvml::Nvml(const std::string& uuid) : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
  if (call("nvmlInit_v2")) call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device_);
}

Nvml::~Nvml() { call("nvmlShutdown"); }

std::optional<std::string> Nvml::driver_version() const {
  constexpr unsigned kLength = 80;
  std::array<char, kLength> version{};
  if (!call("nvmlSystemGetDriverVersion", version.data(), kLength)) return {};
  return version.data();
}

std::uint64_t Nvml::clock_events() const {
  std::uint64_t events = 0;
  // The older of the function's two names, which every driver has.
  const bool known =
      device_ != nullptr && call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &events);
  return known ? events : 0;
}

std::vector<std::string> throttle_reasons(std::uint64_t clock_events) {
  constexpr std::array<std::pair<std::uint64_t, const char*>, 6> kReasons{{
      {0x04, "power cap"},
      {0x08, "hardware slowdown"},
      {0x10, "sync boost"},
      {0x20, "temperature"},
      {0x40, "hardware temperature limit"},
      {0x80, "power brake"},
  }};
  std::vector<std::string> reasons;
  for (const auto& [bit, reason] : kReasons) {
    if ((clock_events & bit) != 0) reasons.emplace_back(reason);
  }
  return reasons;
}

}  // namespace warpgauge::measure
