#pragma once

#include <string>

namespace warpgauge::test {

inline const std::string kPlanted = WARPGAUGE_BUILD_FOLDER "/tests/warpgauge-planted";
inline const std::string kSmall = WARPGAUGE_BUILD_FOLDER "/tests/warpgauge-small";

}  // namespace warpgauge::test
