// The kernels that the runner itself needs. Each function enqueues one.
#pragma once

#include <cstdint>

#include <driver_types.h>

namespace warpgauge::kernels::runner {

// Repeats `pattern` over `target`.
cudaError_t fill(cudaStream_t stream, std::uint32_t* target, std::uint64_t words,
                 const std::uint32_t* pattern, std::uint32_t period);

struct Mismatches {
  unsigned long long count = 0;  // atomicAdd has no overload for uint64_t
  unsigned long long first = ~0ULL;
};

// Compares every word of `actual` with the repeated `pattern`.
cudaError_t compare(cudaStream_t stream, const std::uint32_t* actual, std::uint64_t words,
                    const std::uint32_t* pattern, std::uint32_t period, Mismatches* found);

// Reads `data` and writes nothing, which leaves L2 full of clean lines of it.
cudaError_t read_through_l2(cudaStream_t stream, std::uint32_t* data, std::uint64_t words);

// Gives each SM's L1 to shared memory for a moment. Reading through L1 does not evict dirty lines.
cudaError_t empty_l1(cudaStream_t stream, int sm_count, int most_shared_bytes);

// Three stretches of `memory`, one after another. Each is whole lines, counted in 16-byte vectors,
// and under 32 GiB.
struct Movement {
  void* memory;
  std::uint64_t read;
  std::uint64_t updated;  // read, and written back
  std::uint64_t written;
};

// Moves so much, fully coalesced, and does nothing else. `per_thread` is 1, 2 or 4 vectors.
cudaError_t move_bytes(cudaStream_t stream, Movement movement, int per_thread);

struct StreamBlocker {
  std::uint32_t released = 0;
  std::uint32_t timed_out = 0;
};

// Blocks the stream until the host sets `released`, or for `timeout_ns`.
cudaError_t block_stream(cudaStream_t stream, volatile StreamBlocker* blocker,
                         std::uint64_t timeout_ns);

struct ClockStamp {
  std::uint64_t cycles;
  std::uint64_t nanoseconds;
  std::uint32_t sm;
};

// One stamp per block. SMs do not share a cycle counter, so each stamp names its own.
cudaError_t stamp_clocks(cudaStream_t stream, ClockStamp* stamps, int blocks);

// Keeps `blocks` blocks busy for so long.
cudaError_t spin(cudaStream_t stream, int blocks, std::uint64_t nanoseconds);

// Any one of these kernels, for asking the runtime which code it has loaded.
const void* any_kernel();

}  // namespace warpgauge::kernels::runner
