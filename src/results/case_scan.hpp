// Reads the "cases" of one of our files straight into records. A JSON document of them would take
// longer to build than all of the rows take to read.
#pragma once

#include <vector>

#include "results/json_scanner.hpp"
#include "warpgauge/result.hpp"

namespace warpgauge {

// Takes an object, and gives what decode_own_key() would.
std::vector<CaseRecord> scan_cases(JsonScanner& scanner);

}  // namespace warpgauge
