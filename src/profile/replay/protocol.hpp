// What `profile` and warpgauge-replay say to each other, a line of JSON at a time: one Setup, and
// then a Reply to each Order. After a reply with an error, the process is of no more use.
#pragma once

#include "profile/capture.hpp"
#include "profile/replay/trace_buffer.hpp"
#include "sass/alter.hpp"

namespace warpgauge::profile {

// The Sanitizer slows every launch, and cannot work beside CUPTI, so a process does only one.
enum class Task { time, count };

struct Setup {
  Task task = Task::time;
  std::string store;
  std::vector<std::string> libraries;  // copies of CUPTI or of the Sanitizer, the best first
  std::vector<Span> allocations;       // of all the captures that are to come
};

// What L2 holds when the launch begins.
enum class CacheState {
  after_same_launch,
  after_restoring,
  after_loading,  // as after restoring, but the SMs have none of the code
  only_restored,  // the launch's data, but not its code
  flushed,        // other data, which has yet to be written back
  clean,          // other data, which was only read
};

// A word of memory, put there before a launch or found there after it.
struct Mark {
  std::uint64_t address = 0;
  std::uint64_t word = 0;

  bool operator==(const Mark&) const = default;
};

struct Order {
  Blob capture;
  std::uint64_t most_bytes = 0;  // that the launch can have touched in its time
  std::vector<sass::Edit> edits;
  std::array<int, 3> grid{};
  // Unless this is 0, a block gets this much shared memory in all, so that fewer fit on an SM.
  unsigned shared_bytes = 0;
  CacheState cache = CacheState::after_restoring;
  int repetitions = 1;
  unsigned block_step = 1;  // as in TraceHead
  std::vector<Mark> marks;  // for a timed launch
};

struct Trace {
  std::uint64_t first_pc = 0;
  std::uint64_t code_bytes = 0;
  bool sites_full = false;
  bool regions_full = false;
  std::vector<SiteSlot> sites;
};

enum class Blame { nobody, kernel, addresses, tool };

struct Reply {
  Blame blame =
      Blame::nobody;  // another process may find the addresses free; the tool stays broken
  std::string error;
  std::vector<double> times_ns;
  Trace trace;
  std::vector<Mark> marks;  // as the launch left them
};

}  // namespace warpgauge::profile
