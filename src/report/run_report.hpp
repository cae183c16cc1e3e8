// One run, for a person or a spreadsheet.
#pragma once

#include <string>

#include "report/table.hpp"
#include "warpgauge/result.hpp"

namespace warpgauge::report {

// Text and Markdown: a table per family. CSV: one table of unrounded figures. JSON: the file.
std::string render(const Result& result, Format format);

}  // namespace warpgauge::report
