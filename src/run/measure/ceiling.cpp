#include "run/measure/ceiling.hpp"

#include <algorithm>
#include <array>

#include "run/measure/bench_case.hpp"
#include "run/measure/gpu.hpp"
#include "warpgauge/hardware.hpp"

namespace warpgauge::measure {

std::optional<double> measure_ceiling(const detail::Declarations& declared, Sampling sampling,
                                      Stopwatch& stopwatch, MemoryPool& pool, cudaStream_t stream) {
  constexpr std::uint64_t kVectorBytes = 16;
  constexpr std::uint64_t kMostBytes = std::uint64_t{2} << 30;  // more moves no faster
  const std::uint64_t traffic = declared.read_bytes + declared.written_bytes;
  const std::uint64_t footprint = std::min(traffic, footprint_bytes(declared));
  if (footprint == 0 || declared.level) return {};

  const double scale = std::min(1.0, double{kMostBytes} / static_cast<double>(footprint));
  const auto vectors = [&](std::uint64_t bytes) {
    const auto scaled = static_cast<std::uint64_t>(scale * static_cast<double>(bytes));
    return (scaled + kLineBytes - 1) / kLineBytes * (kLineBytes / kVectorBytes);
  };
  const std::uint64_t in_place = traffic - footprint;  // both read and written
  kernels::runner::Movement movement{.read = vectors(declared.read_bytes - in_place),
                                     .updated = vectors(in_place),
                                     .written = vectors(declared.written_bytes - in_place)};
  const std::uint64_t bytes = (movement.read + movement.updated + movement.written) * kVectorBytes;
  if (2 * bytes > free_memory_bytes()) return {};
  // From the pool, which keeps it until the next case: freeing it would slow this one down.
  const MemoryPool::Lease memory = pool.take(bytes / kWordBytes);
  check(cudaMemsetAsync(memory.get(), 1, bytes, stream), "filling a buffer");
  movement.memory = memory.get();
  if (sampling.restore) sampling.restore = [] {};  // each launch is still timed by itself

  double best = 0;
  for (const int per_thread : {1, 2, 4}) {
    const auto enqueue = [&] {
      check(kernels::runner::move_bytes(stream, movement, per_thread), "measuring the ceiling");
    };
    Series series = stopwatch.calibrate(enqueue, sampling);
    std::array<double, 3> seconds{};
    for (int left = seconds.size(); double& sample : seconds)
      sample = stopwatch.next(enqueue, series, left--).seconds;
    std::ranges::sort(seconds);
    best = std::max(best, scale * static_cast<double>(traffic) / seconds[1]);
  }
  return best;
}

}  // namespace warpgauge::measure
