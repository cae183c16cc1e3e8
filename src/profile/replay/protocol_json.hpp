#pragma once

#include "profile/collected_json.hpp"
#include "profile/replay/protocol.hpp"

namespace warpgauge {
namespace sass {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Edit, address, alteration)
}  // namespace sass

namespace profile {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setup, task, store, libraries, allocations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mark, address, word)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, capture, most_bytes, edits, grid, shared_bytes, cache,
                                   repetitions, block_step, marks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteSlot, key, counts, stride, reach, access_bytes,
                                   inverted_start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trace, first_pc, code_bytes, sites_full, regions_full, sites)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, blame, error, times_ns, trace, marks)
}  // namespace profile
}  // namespace warpgauge
