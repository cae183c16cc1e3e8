// What the injected library records of a process's latest launches, one by one. Each part is a file
// beside the process's times, with the same stem.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace warpgauge::profile {

// These two are rings of at most Record::kMost records, so they do not grow with the run.
inline constexpr const char* kEventsExtension = ".events";
inline constexpr const char* kPointersExtension = ".pointers";
inline constexpr const char* kStacksExtension = ".stacks";  // a Stack on each line, as JSON
inline constexpr const char* kMapsExtension = ".maps";      // the code in /proc/self/maps

// What the program last asked for with cudaProfilerStart and cudaProfilerStop.
enum class Phase : std::uint8_t { unmarked, started, stopped };

enum class Activity : std::uint8_t {
  kernel,
  copy,
  pageable_copy,  // between the GPU and the host's pageable memory
  fill,           // cudaMemset
  pause           // in which we held up a thread of the program
};

inline constexpr std::uint32_t kNoStack = 0;

struct Event {
  static constexpr std::size_t kMost = 1 << 18;

  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t bytes = 0;         // of a copy
  std::uint32_t call = 0;          // CUPTI's number for it, which all the launches of a graph share
  std::uint32_t stack = kNoStack;  // the line in the file of stacks, from 1
  std::uint32_t shape = 0;         // of a kernel, among those of its process
  std::uint8_t device = 0;
  Activity activity = Activity::kernel;
  Phase phase = Phase::unmarked;
  bool reads_gpu = true;  // false for a fill, and for a copy from the host

  [[nodiscard]] double ns() const { return static_cast<double>(end_ns - start_ns); }
};

// A word among a call's arguments that may be an address. A call whose arguments could be read has
// at least one, if only with the address 0.
struct Pointer {
  static constexpr std::size_t kMost = 4 * Event::kMost;

  std::uint64_t address = 0;
  std::uint32_t call = 0;
  std::uint32_t offset = 0;  // among the arguments
  std::size_t node = 0;      // in a graph, its node_key()

  [[nodiscard]] std::pair<std::uint32_t, std::size_t> launch() const { return {call, node}; }
};

inline std::size_t hash_with(std::size_t hash, std::initializer_list<int> numbers) {
  for (const int number : numbers) hash = hash * 0x100000001B3 + static_cast<std::size_t>(number);
  return hash;
}

inline std::size_t hash_of_shape(std::string_view symbol, const std::array<int, 3>& grid,
                                 const std::array<int, 3>& block) {
  return hash_with(std::hash<std::string_view>{}(symbol),
                   {grid[0], grid[1], grid[2], block[0], block[1], block[2]});
}

// Work within a graph, by its kind and the number of earlier ones of that kind. A launch's kind is
// the hash of its shape, and a memset's is its bytes.
inline std::size_t node_key(std::size_t kind, int ordinal) { return hash_with(kind, {ordinal}); }

inline bool may_be_address(std::uint64_t word) { return word >> 33 != 0 && word >> 57 == 0; }

struct SourceLine {
  std::string file;
  int line = 0;
};

// Both from the innermost frame out.
struct Stack {
  std::vector<SourceLine> python;
  std::vector<std::uint64_t> addresses;
};

struct Timeline {
  std::vector<Event> events;      // by their starts
  bool is_whole = true;           // or its beginning has been overwritten
  std::vector<Pointer> pointers;  // only with --trace; by their calls and nodes
  std::vector<Stack> stacks;
  std::vector<std::string> maps;
};

}  // namespace warpgauge::profile
