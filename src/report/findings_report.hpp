#pragma once

#include <string>
#include <vector>

#include "findings/findings.hpp"
#include "report/table.hpp"

namespace warpgauge::report {

std::string render(const std::vector<findings::Finding>& findings, Format format);

// One sentence for each finding that has an answer, as text or Markdown; empty if none has.
std::string render_short(const std::vector<findings::Finding>& findings, Format format);

}  // namespace warpgauge::report
