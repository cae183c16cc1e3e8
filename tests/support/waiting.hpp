#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace warpgauge::test {

// Whether it came true within about 20 seconds.
inline bool eventually(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 4000; ++tries) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

}  // namespace warpgauge::test
