#include "profile/diagnose/reshaping.hpp"

#include <algorithm>
#include <utility>

namespace warpgauge::profile {

double share_after_widening(const Subject& subject) {
  constexpr double kWidestBytes = 16;
  const std::vector<Accesses> lines =
      by_line(subject.where([](const Access& a) { return a.is_in(Space::global) && a.bytes > 0; }));
  const double bytes = lines.empty() ? kWidestBytes : static_cast<double>(lines[0][0]->bytes);
  return std::min(bytes / kWidestBytes, 1 / kWidening);
}

// No experiment can give an SM more work at a time, but one can give it less. By Little's law, the
// time spent waiting is inversely proportional to the blocks that run at once. It includes waiting
// for arithmetic and at barriers, which more work for each thread hides as well.
std::optional<double> time_spent_waiting(const Subject& subject, Lab& lab) {
  const int resident = std::min(subject.blocks_per_sm,
                                static_cast<int>(std::ceil(subject.blocks() / subject.sm_count)));
  if (resident < 2) return {};
  const int fewer = (resident + 1) / 2;
  const std::optional<double> ns = lab.time_at_occupancy(fewer);
  if (!ns) return {};
  return std::clamp((*ns - subject.time_ns) * fewer / (resident - fewer), 0.0, subject.time_ns);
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
