// A captured launch on this process's GPU.
#pragma once

#include <optional>

#include "profile/replay/gpu/address_space.hpp"

namespace warpgauge::profile {

class ReplayedLaunch {
 public:
  ReplayedLaunch(Capture capture, const Store& store, AddressSpace& addresses);
  ReplayedLaunch(const ReplayedLaunch&) = delete;
  ReplayedLaunch& operator=(const ReplayedLaunch&) = delete;
  ~ReplayedLaunch() { unload(); }

  [[nodiscard]] const Capture& capture() const { return capture_; }
  [[nodiscard]] const std::string& cubin() const { return cubin_; }
  [[nodiscard]] CUmodule module() const { return module_; }
  [[nodiscard]] CUfunction function() const { return function_; }

  // The code that launch() runs, in place of the last.
  void load(const std::string& cubin);
  // Until the next load(), each block has at least this much, with the static part.
  void pad_shared_memory(unsigned bytes);
  // Gives memory the contents that it had before the launch. What was not captured repeats what
  // was, which keeps indices in range and numbers ordinary, for up to `most_bytes` after each
  // pointer.
  void restore(std::uint64_t most_bytes) const;
  void launch(const std::array<int, 3>& grid);

 private:
  void unload();
  void set_shared_memory(unsigned dynamic_bytes, int carveout);

  Function<CUmodule> unload_ = WARPGAUGE_DRIVER(cuModuleUnload);
  Capture capture_;
  std::string cubin_;
  std::string arguments_;
  std::optional<DeviceBuffer> copies_;  // of the pieces, one after another
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
  unsigned dynamic_shared_bytes_ = 0;
};

// For each thread, unless there is as much already.
void reserve_stack(std::size_t bytes);

}  // namespace warpgauge::profile
