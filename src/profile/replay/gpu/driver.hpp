#pragma once

#include <utility>

#include <cuda.h>

#include "base/library.hpp"
#include "profile/replay/protocol.hpp"

namespace warpgauge::profile {

// Any other exception is the kernel's fault.
struct ReplayError : std::runtime_error {
  ReplayError(Blame whose, const std::string& what) : std::runtime_error(what), blame(whose) {}
  Blame blame;
};

// Waits for the GPU. Throws, in the driver's words, if a kernel has faulted.
inline void finish_work() {
  const int code = WARPGAUGE_DRIVER(cuCtxSynchronize).attempt();
  if (code == CUDA_SUCCESS) return;
  const char* text = nullptr;
  WARPGAUGE_DRIVER(cuGetErrorString)(static_cast<CUresult>(code), &text);
  throw std::runtime_error(text);
}

class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::uint64_t bytes) : bytes_(std::max<std::uint64_t>(bytes, 1)) {
    if (WARPGAUGE_DRIVER(cuMemAlloc).attempt(&address_, bytes_) != 0) {
      throw std::runtime_error("the GPU has too little free memory");
    }
  }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { free_.attempt(address_); }

  [[nodiscard]] CUdeviceptr address() const { return address_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  template <typename Value>
  [[nodiscard]] Value* as() const {
    return reinterpret_cast<Value*>(address_);  // NOLINT(performance-no-int-to-ptr)
  }
  void clear() const { WARPGAUGE_DRIVER(cuMemsetD8)(address_, 0, bytes_); }

 private:
  Function<CUdeviceptr> free_ = WARPGAUGE_DRIVER(cuMemFree);
  CUdeviceptr address_ = 0;
  std::uint64_t bytes_;
};

}  // namespace warpgauge::profile
