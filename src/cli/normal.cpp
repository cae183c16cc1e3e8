#include "cli/normal.hpp"

#include <cstdio>

#include "cli/command.hpp"
#include "compare/headlines.hpp"
#include "report/normal_report.hpp"
#include "results/recordings.hpp"

namespace warpgauge::cli {

void say_whether_normal(const Result& result, report::Format format) {
  using report::Format;
  if (compare::headlines_of(result).empty()) return;
  std::optional<Result> recording;
  try {
    recording = recording_of(result.device);
  } catch (const std::exception& error) {
    tell(std::string("no recording to compare with: ") + error.what());
  }
  if (format == Format::text || format == Format::markdown) {
    print(report::render_normality(result, recording, format));
  } else {
    std::fputs(report::render_normality(result, recording, Format::text).c_str(), stderr);
  }
}

}  // namespace warpgauge::cli
