// The gate's verdict, for a terminal, a pull request, a CI service or a script.
#pragma once

#include <string>

#include "compare/gate.hpp"
#include "report/table.hpp"

namespace warpgauge::report {

// The worst case comes first. Markdown stays within kCommentLimit; the others list every case.
std::string render(const compare::Judgement& judgement, Format format);

}  // namespace warpgauge::report
