#pragma once

#include <nlohmann/json_fwd.hpp>

#include "warpgauge/result.hpp"

namespace warpgauge {

// What a file's "warpgauge" key holds: all but the context and the rows.
Result decode_own_key(const nlohmann::json& own);

}  // namespace warpgauge
