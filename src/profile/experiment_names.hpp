// The names of those experiments that a report looks for. The others name a cause.
#pragma once

namespace warpgauge::profile {

inline constexpr const char* kNoAccesses = "no memory accesses";
inline constexpr const char* kFewerAccesses = "only the accesses that steer it";
inline constexpr const char* kEmptyBlocks = "empty blocks";
inline constexpr const char* kWholeWaves = "whole waves";
inline constexpr const char* kLeastL1 = "least L1";
inline constexpr const char* kLowerOccupancy = "least L1, lower occupancy";
inline constexpr const char* kWithoutLine = "without ";  // and a line's place and kind of access

}  // namespace warpgauge::profile
