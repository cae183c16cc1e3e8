// What `profile` and the library that it injects tell each other, through files in one folder.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "profile/store.hpp"
#include "profile/timeline.hpp"
#include "warpgauge/device.hpp"

namespace warpgauge::profile {

inline constexpr const char* kLibraryFile = "libwarpgauge-inject.so";
// These two lie beside the library.
inline constexpr const char* kReplayFile = "warpgauge-replay";
inline constexpr const char* kPatchesFile = "warpgauge-patches.fatbin";

// Of the GPU time. A kernel with less is not replayed unasked, and gets no note.
inline constexpr double kShareThatMatters = 0.01;
// How far a launch's time may be from another's, for the one to stand for the other.
inline constexpr double kSameTime = 0.1;

inline constexpr const char* kFolderVariable = "WARPGAUGE_PROFILE_FOLDER";
inline constexpr const char* kStoreLink = "store";  // if it exists, the library captures
// The other files are told apart by their extensions.
inline constexpr const char* kTimesExtension = ".times";  // ProcessTimes, one for each process
// A clause for the user: why launches are missing, or anything else.
inline constexpr const char* kProblemExtension = ".problem";
inline constexpr const char* kRemarkExtension = ".remark";

struct Shape {
  std::string symbol;
  std::array<int, 3> grid{};  // all 0 for the launches beyond the limit on shapes
  std::array<int, 3> block{};

  [[nodiscard]] std::uint64_t blocks() const { return count(grid); }
  [[nodiscard]] std::uint64_t threads() const { return count(block); }
  bool operator==(const Shape&) const = default;

 private:
  static std::uint64_t count(const std::array<int, 3>& sizes) {
    return static_cast<std::uint64_t>(sizes[0]) * sizes[1] * sizes[2];
  }
};

inline std::size_t hash_of(const Shape& shape) {
  return hash_of_shape(shape.symbol, shape.grid, shape.block);
}

// What the compiler and the launch give a kernel.
struct Resources {
  int registers = 0;
  int static_shared_bytes = 0;
  int dynamic_shared_bytes = 0;
  int local_bytes = 0;

  bool operator==(const Resources&) const = default;
};

struct Sample {
  std::uint64_t position = 0;  // among the launches of its tally
  double ns = 0;
};

struct Tally {
  std::uint64_t launches = 0;
  double total_ns = 0;
  std::uint64_t first_start_ns = 0;
  std::uint64_t last_start_ns = 0;
  std::vector<Sample> samples;  // a bounded number, in the order of the launches

  void drop_last(std::uint64_t count, double ns) {
    launches -= count;
    total_ns -= ns;
    std::erase_if(samples, [&](const Sample& each) { return each.position >= launches; });
  }
};

struct TimedShape {
  Shape shape;
  Resources resources;
  int device = 0;                   // CUDA's index in that process
  std::vector<std::string> ranges;  // of NVTX, from the outermost in
  Phase phase = Phase::unmarked;
  Tally all;
  // Triton's autotuner launches each form once, and then clears L2 before each launch that it
  // times.
  bool began_with_flush = false;
  int flush_blocks = 0;  // of the first flush that it followed, if any
  Tally after_trials;
  std::uint64_t xla_trials = 0;  // its launches between two kernels of XLA's autotuner
};

struct SeenGpu {
  Device device;
  int pci_address = 0;
};

struct CapturedLaunch {
  Blob capture;              // a Capture, as JSON
  std::size_t shape = 0;     // among those of its process
  double ns = 0;             // in the program
  bool is_thorough = false;  // it has all of the memory, or as much as a kernel that matters gets
  bool from_nvidia = false;  // one of NVIDIA's libraries launched it
};

struct ProcessTimes {
  std::vector<SeenGpu> gpus;  // by CUDA's index
  std::string driver;
  std::vector<TimedShape> shapes;
  std::vector<CapturedLaunch> captures;
  // A replay uses the copies of these libraries that the program would.
  std::string cupti;
  std::vector<std::string> sanitizers;
  bool finished = false;  // or the process ended without a chance to save its last launches
  Timeline timeline;      // from files of its own
};

}  // namespace warpgauge::profile
