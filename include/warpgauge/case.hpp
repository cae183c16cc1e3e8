// One measurement: what to launch, how much work that is, and what must be true of it.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "warpgauge/code.hpp"
#include "warpgauge/launch.hpp"
#include "warpgauge/memory_level.hpp"
#include "warpgauge/noise.hpp"

namespace warpgauge {

struct Work {
  std::uint64_t count = 0;
  std::string unit;  // singular: "update", "byte"
};

// The parts of a GPU that have a known peak.
enum class Level {
  issue,      // instructions, counted per thread
  l1,         // bytes through L1 and shared memory, which are one array
  dram,       // bytes
  host_link,  // bytes, in one direction
};

// The least that one launch must ask of a level, however well the hardware does.
struct Demand {
  Level level;
  std::uint64_t amount;
  // True if that level is not what the case measures, so that its share of the peak says nothing.
  bool bound_only = false;
};

enum class Cache {
  warm,  // as the same launch leaves them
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
  Range private_bytes = kAny;  // registers and local memory together, where the compiler chooses
};

// What `run --counters` counts, over one launch. Requests are per warp; a sector is 32 bytes.
enum class Counter {
  global_load_requests,
  global_load_sectors,
  global_store_requests,
  global_store_sectors,
  local_load_requests,
  local_load_sectors,
  local_store_requests,
  local_store_sectors,
  shared_load_wavefronts,
  shared_load_bank_conflicts,
  l1_hit_rate,  // of all sectors, from 0 to 1
  l2_hit_rate,
  dram_read_bytes,
  dram_write_bytes,
};

// The count must be within 5% of `value`, or of `scale` if that is larger, as it is for a zero.
struct Prediction {
  Counter counter;
  double value;
  double scale = 0;
};

template <typename Number, typename Scale = int>
Prediction predict(Counter counter, Number value, Scale scale = 0) {
  return {counter, static_cast<double>(value), static_cast<double>(scale)};
}

// What a case that is not timed can do on the device.
struct Probe {
  std::function<void()> launch;  // and wait for it
  std::function<Words(const Buffer&)> read;
  std::function<std::uint64_t()> free_memory_bytes;
  std::function<void()> release_local_memory;
  std::function<bool(std::uint64_t address)> runtime_knows;
};

using Observations = std::map<std::string, double>;

// Another kernel for a case's work, on the same buffers, and what must be true of it.
struct Variant {
  Launch launch;
  Placement placement;
  CodeExpectation code;
};

// Only `launch` and `work` are needed to run. Without `code`, the code proof is `unchecked`.
struct Case {
  std::vector<Launch> setup;        // run once, untimed
  Launch launch;                    // run many times: it must write the same output each time
  std::vector<Shape> other_shapes;  // that do the same work; the fastest of all is measured
  Work work;                        // of one launch, for the rates
  std::uint64_t useful_bytes = 0;   // that one launch reads and writes at `level`
  // Any further limit, such as the instructions issued. One for the case's own level takes the
  // place of its useful bytes, where the hardware must move more of them or may move fewer.
  std::vector<Demand> demands;
  Cache cache = Cache::warm;
  // Before each launch. Else L1 keeps the local memory that earlier launches wrote from other warp
  // slots, and those dead lines take a share of it that differs from launch to launch.
  bool empty_l1 = false;
  Placement placement;   // {.shared_bytes = kAny} allows shared memory
  CodeExpectation code;  // what its largest loop, or all of the kernel, must contain or lack
  std::vector<Prediction> predictions;  // what `run --counters` must count
  // The least part of a latency case's launch that its counted cycles must account for.
  double timed_share = 0.9;
  Noise noise = Noise::steady;  // what else its time depends on, for `check` and `fleet`
  // If set, the case yields what this returns in place of a time. It must call `launch`.
  std::function<Observations(const Probe&)> observe;
  std::vector<Variant> variants;  // that compete with the launch and its other shapes
  // True where the call waits for the GPU, as a copy of pageable memory does. Its time then
  // includes the host's.
  bool launch_blocks = false;
  // Where the data is. The physics proof checks the useful bytes against this level's peak.
  std::optional<MemoryLevel> level;

  void adopt(const Variant& variant) {
    launch = variant.launch;
    placement = variant.placement;
    code = variant.code;
  }
};

// Skips the case, with the message as the reason.
class Unsupported : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool supported, const std::string& reason) {
  if (!supported) throw Unsupported(reason);
}

}  // namespace warpgauge
