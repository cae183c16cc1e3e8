// Runs side by side, for a person, a spreadsheet or a script.
#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "report/table.hpp"

namespace warpgauge::report {

std::string render(const compare::Comparison& comparison, Format format);

}  // namespace warpgauge::report
