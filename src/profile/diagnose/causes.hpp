// Finds out by experiment which suspects cost a launch time, and how much.
#pragma once

#include "profile/diagnose/lab.hpp"
#include "profile/diagnose/suspects.hpp"

namespace warpgauge::profile {

struct Cause {
  Fault kind = Fault::uncoalesced;
  Accesses accesses;  // the costliest first; none if the launch's shape is the cause
  std::optional<double> saving_ns;
  std::string experiment;  // that measured the saving, if one did
};

struct Causes {
  std::vector<Cause> all;  // at most three
  std::optional<double> predicted_ns;
  // These two say more about a kernel whose accesses cost nothing, where there is no cause.
  bool memory_is_no_limit = false;
  bool warps_wait = false;
};

// The causes point into `subject`.
Causes find_causes(const Subject& subject, Lab& lab);

}  // namespace warpgauge::profile
