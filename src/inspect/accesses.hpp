// What a function's machine code does with local memory.
#pragma once

#include <vector>

#include "code/cubins.hpp"
#include "code/sass.hpp"

namespace warpgauge::inspect {

// Fills in the function's spills and sites. Returns the same for each function whose code is
// copied into this one's and uses local memory.
std::vector<code::Resources> add_accesses(code::Resources& function, const code::Function& code,
                                          const code::Cubin& cubin);

}  // namespace warpgauge::inspect
