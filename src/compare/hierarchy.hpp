// Which level of the memory hierarchy a case mainly exercises.
#pragma once

#include <string_view>

#include "warpgauge/result.hpp"

namespace warpgauge::compare {

inline constexpr std::string_view kHostLink = "host link";

// "SM", "L1", "L2", "DRAM" or "host link"; empty where the record does not tell.
std::string_view level_of(const CaseRecord& record, const Device& device);

}  // namespace warpgauge::compare
