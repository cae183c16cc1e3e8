// What the counts and the code say may be wrong with a launch. Only an experiment says what it
// costs.
#pragma once

#include "profile/diagnose/subject.hpp"

namespace warpgauge::profile {

struct Suspect {
  std::string name;
  Fault kind = Fault::uncoalesced;
  Accesses accesses;
  // The change that comes nearest to its fix.
  sass::Alteration alteration = sass::Alteration::guard_off;
};

// Accesses that take more than they need to. Each is in one suspect at most.
std::vector<Suspect> wasteful_accesses(const Subject& subject);

// Of `others`, which waste nothing by themselves, those that a better kernel would not make.
std::vector<Suspect> repeated_accesses(const Subject& subject, const Accesses& others);

// And those that it would not wait for.
std::optional<Suspect> awaited_accesses(const Subject& subject, const Accesses& others);

// The part of what its accesses cost that would remain once it is fixed, and that its alteration
// takes away as well.
double share_left(const Suspect& suspect);

// A larger tile in registers makes a block's tile larger too. So to loads from shared memory, this
// adds the accesses that fill it.
Suspect with_tile_fills(const Subject& subject, Suspect suspect);

// How often each of their bytes is asked for.
double repeats_of(const Accesses& accesses);

// What a warp has asked of L2 or DRAM, on average, when it first waits for an answer. 0 if that is
// not known.
double bytes_in_flight(const Subject& subject, const Accesses& loads);

}  // namespace warpgauge::profile
