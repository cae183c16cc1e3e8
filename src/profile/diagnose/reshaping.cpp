#include "profile/diagnose/reshaping.hpp"

#include <algorithm>
#include <utility>

#include "profile/experiment_names.hpp"

namespace warpgauge::profile {

double share_after_widening(const Subject& subject) {
  const std::vector<Accesses> lines =
      by_line(subject.where([](const Access& a) { return a.is_in(Space::global) && a.bytes > 0; }));
  const std::uint64_t bytes = lines.empty() ? kWidestAccessBytes : lines[0][0]->bytes;
  return std::min(static_cast<double>(bytes) / kWidestAccessBytes, 1 / kWidening);
}

// No experiment can give an SM more work at a time, but one can give it less. Each round of blocks
// waits as long as before, and there are more rounds. That includes waiting for arithmetic and at
// barriers, which more work for each thread hides as well.
//
// The shared memory that keeps blocks out is taken from L1, so the two runs both give it up.
std::optional<double> time_spent_waiting(const Subject& subject, Lab& lab) {
  const double blocks = std::ceil(subject.blocks() / subject.sm_count);
  const int usual = static_cast<int>(std::min<double>(subject.blocks_per_sm, blocks));
  if (usual < 2) return {};
  const int fewer = (usual + 1) / 2;
  const double more_rounds = std::ceil(blocks / fewer) / std::ceil(blocks / usual) - 1;
  if (more_rounds == 0) return {};
  const std::optional<double> usual_ns = lab.time_at_occupancy(kLeastL1, usual);
  const std::optional<double> fewer_ns = lab.time_at_occupancy(kLowerOccupancy, fewer);
  if (!usual_ns || !fewer_ns) return {};
  return subject.time_ns * std::clamp((*fewer_ns / *usual_ns - 1) / more_rounds, 0.0, 1.0);
}

// The grid is cut along its slowest axis.
std::optional<double> share_without_last_wave(const Subject& subject, Lab& lab) {
  const double waves = subject.blocks() / subject.wave();
  std::array<int, 3> grid = subject.shape.grid;
  int& slowest = grid[2] > 1 ? grid[2] : grid[1] > 1 ? grid[1] : grid[0];
  const int before = std::exchange(slowest, static_cast<int>(slowest * std::floor(waves) / waves));
  const std::optional<double> ns = slowest > 0 ? lab.time_in_grid(grid) : std::nullopt;
  return ns ? std::optional(*ns * before / slowest / subject.time_ns) : std::nullopt;
}

}  // namespace warpgauge::profile
