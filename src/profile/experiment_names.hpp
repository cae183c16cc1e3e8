// The names of those experiments that a report looks for. The others name a cause.
#pragma once

#include "profile/collected.hpp"
#include "warpgauge/profile.hpp"

namespace warpgauge::profile {

inline constexpr const char* kNoAccesses = "no memory accesses";
inline constexpr const char* kFewerAccesses = "only the accesses that steer it";
inline constexpr const char* kEmptyBlocks = "empty blocks";
inline constexpr const char* kWholeWaves = "whole waves";
inline constexpr const char* kLeastL1 = "least L1";
inline constexpr const char* kLowerOccupancy = "least L1, lower occupancy";
inline constexpr const char* kWithoutLine = "without ";  // and a line's place and kind of access

// The experiments in which one line's accesses took a clear part of the time.
inline std::vector<Variant> costly_lines_in(const Replay& replay) {
  std::vector<Variant> lines = replay.experiments;
  std::erase_if(lines, [&](const Variant& each) {
    return !each.name.starts_with(kWithoutLine) ||
           each.time_ns > (1 - kSameTime) * replay.time_ns.value_or(0);
  });
  return lines;
}

}  // namespace warpgauge::profile
