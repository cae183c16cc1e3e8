// Where the diagnosis asks the GPU: how long does this launch take with these changes?
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "sass/alter.hpp"

namespace warpgauge::profile {

using Changes = std::map<std::uint64_t, sass::Alteration>;  // by the instruction's address

struct Timed {
  double ns = 0;
  std::set<std::uint64_t> changed;  // the others steer the kernel, and had to stay
};

// Each answer is nothing if the experiment could not be made, or does not count. The name is what
// the user sees of it.
class Lab {
 public:
  virtual ~Lab() = default;
  virtual std::optional<Timed> time_with(const std::string& name, const Changes& changes) = 0;
  // With blocks that end at their first instruction.
  virtual std::optional<double> time_empty() = 0;
  virtual std::optional<double> time_in_grid(const std::array<int, 3>& grid) = 0;
  // With so much shared memory for each block that only this many fit on an SM.
  virtual std::optional<double> time_at_occupancy(const std::string& name, int blocks_per_sm) = 0;
  // False once the experiments have taken so long that only the essential ones should follow.
  [[nodiscard]] virtual bool has_time() const = 0;
};

}  // namespace warpgauge::profile
