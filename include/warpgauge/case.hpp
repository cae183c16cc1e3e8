// One measurement: what to launch, how much work that is, and what must be true of it.
#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "warpgauge/code.hpp"
#include "warpgauge/launch.hpp"

namespace warpgauge {

struct Work {
  std::uint64_t count = 0;
  std::string unit;  // singular: "update", "byte"
};

// The parts of a GPU that have a known peak.
enum class Level {
  issue,  // instructions, counted per thread
  l1,     // bytes through L1 and shared memory, which are one array
  dram,   // bytes
};

// The least that one launch must ask of a level, however well the hardware does.
struct Demand {
  Level level;
  std::uint64_t amount;
};

enum class Cache {
  warm,  // as the same launch leaves them, so a writer pays for as many dirty lines as it leaves
  cold,  // L2 holds none of the case's data, and nothing dirty
};

struct Range {
  std::uint64_t min = 0;
  std::uint64_t max = 0;
};

constexpr Range at_least(std::uint64_t min) {
  return {min, std::numeric_limits<std::uint64_t>::max()};
}
constexpr Range at_most(std::uint64_t max) { return {0, max}; }
inline constexpr Range kAny = at_least(0);

// Unless a case says otherwise, its kernel has no stack frame and no shared memory.
struct Placement {
  Range registers = kAny;
  Range local_bytes;
  Range shared_bytes;  // static and dynamic
  Range resident_blocks = kAny;
};

struct Case {
  std::vector<Launch> setup;  // run once, untimed
  Launch launch;              // run many times: it must write the same output each time
  Work work;
  std::uint64_t useful_bytes = 0;
  std::vector<Demand> demands;
  Cache cache = Cache::warm;
  Placement placement;
  CodeExpectation code;
};

// Skips the case, with the message as the reason.
class Unsupported : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool supported, const std::string& reason) {
  if (!supported) throw Unsupported(reason);
}

}  // namespace warpgauge
