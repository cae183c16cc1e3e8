// What a launch would take if its work were divided among threads and blocks in another way.
#pragma once

#include "profile/diagnose/lab.hpp"
#include "profile/diagnose/subject.hpp"

namespace warpgauge::profile {

// Wider accesses leave at most one block of this many.
inline constexpr double kWidening = 4;

// The share of a thread's fixed costs that an element keeps once threads do more: 16 bytes at a
// time, and at least four times as much as now.
double share_after_widening(const Subject& subject);

// The time for which an SM waits with too little else to do. Nothing if it cannot be given fewer
// blocks at a time.
std::optional<double> time_spent_waiting(const Subject& subject, Lab& lab);

// Of the time, were the last wave's blocks as cheap as the others.
std::optional<double> share_without_last_wave(const Subject& subject, Lab& lab);

}  // namespace warpgauge::profile
