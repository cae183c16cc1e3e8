#include <memory>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "experiment/selection.hpp"
#include "measure/runner.hpp"
#include "report/findings_report.hpp"
#include "report/run_report.hpp"
#include "results/output_file.hpp"
#include "supervise/supervisor.hpp"

namespace warpgauge::cli {
namespace {

constexpr int kRepetitions = 5;
constexpr int kQuickRepetitions = 3;
constexpr int kMostRepetitions = 200;  // keeps a full run's file within what the reader takes

struct RunCall {
  std::vector<std::string> command_line;
  Selection selection;
  std::optional<std::string> filter;
  std::optional<std::string> output;
  measure::Settings settings;
  report::Format format = report::Format::text;
  bool list_only = false;
};

supervise::Outcome measure_supervised(const Suite& suite, const std::vector<const Entry*>& entries,
                                      const RunCall& call, supervise::Interrupts& interrupts) {
  const Progress progress(entries.size());
  return supervise::supervise({.cases = entries.size(),
                               .measure =
                                   [&](std::size_t first, const supervise::Journal& journal) {
                                     measure::measure_cases(std::span(entries).subspan(first),
                                                            suite.code, call.settings, journal);
                                   },
                               .on_begin = std::bind_front(&Progress::show, &progress),
                               .command_line = call.command_line},
                              interrupts);
}

int conclude(const supervise::Outcome& outcome, std::size_t planned) {
  for (const std::string& notice : outcome.notices) tell(notice);
  bool failed = false;
  for (const CaseRecord& record : outcome.result.cases) {
    if (record.status != Status::failed) continue;
    tell(fmt::format("{} failed: {}", record.name, record.reason.value_or("")));
    failed = true;
  }
  if (outcome.gave_up) tell("no usable GPU: " + *outcome.gave_up);
  if (outcome.signal != 0) {
    tell(fmt::format("interrupted after {} of {} cases", outcome.result.cases.size(), planned));
    return 128 + outcome.signal;
  }
  if (failed) return kSubjectIsBad;
  return outcome.gave_up ? kNoGpu : kFine;
}

int run(const Suite& suite, RunCall call) {
  call.selection.filter = call.filter.value_or("");
  const std::vector<const Entry*> entries = select(suite, call.selection);
  if (call.list_only) {
    for (const Entry* entry : entries) print(entry->name + '\n');
    return kFine;
  }
  std::optional<OutputFile> file;
  if (call.output) file.emplace(*call.output);
  if (call.settings.repetitions == 0) {
    call.settings.repetitions = call.selection.quick ? kQuickRepetitions : kRepetitions;
  }

  supervise::Outcome outcome;
  std::optional<std::string> not_saved;
  {
    supervise::Interrupts interrupts;
    outcome = measure_supervised(suite, entries, call, interrupts);
    if (outcome.result.cases.empty()) return conclude(outcome, entries.size());
    try {
      if (file) file->write(to_json(outcome.result));
    } catch (const std::exception& error) {
      not_saved = error.what();  // the table is then all that is left of the run
    }
  }
  print(report::render(outcome.result, call.format));
  if (call.format == report::Format::text || call.format == report::Format::markdown) {
    print(report::render_short(findings::explain(outcome.result), call.format));
  }
  const int code = conclude(outcome, entries.size());
  if (not_saved) throw std::runtime_error(*not_saved);
  if (call.output) tell("wrote " + *call.output);
  return code;
}

}  // namespace

Command run_command(const Suite& suite, const std::vector<std::string>& command_line) {
  const auto declare = [&suite, command_line](Options& options) -> Action {
    const auto call = std::make_shared<RunCall>(RunCall{.command_line = command_line});
    // Result files get passed around, so they name the program and not the folder that it was in.
    call->settings.program = std::filesystem::path(command_line.at(0)).filename();
    options.many("PATTERN", call->selection.patterns, "Families or regular expressions");
    options.text("-o,--output,--benchmark_out", call->output, "Write the result file here");
    options.flag("--quick", call->selection.quick, "A few cases of every family");
    options.number("--repetitions,--benchmark_repetitions", call->settings.repetitions, 1,
                   kMostRepetitions,
                   fmt::format("Samples per case; {} by default, {} with --quick", kRepetitions,
                               kQuickRepetitions));
    options.flag("--counters", call->settings.counters,
                 "Also check each case against the hardware's counters; needs CUPTI");
    options.number("--device", call->settings.device, 0, 1023, "The CUDA device; 0 by default");
    options.format(call->format, "--format,--benchmark_format");
    options.text("--benchmark_filter", call->filter, "A regular expression; -REGEX excludes");
    options.flag("--benchmark_list_tests", call->list_only, "Print the cases' names and stop");
    options.accept("--benchmark_out_format", "json", "The file is always JSON");
    return [&suite, call] { return run(suite, *call); };
  };
  return {"run", "Measure",
          "  warpgauge run -o gpu.json\n"
          "  warpgauge run --quick\n"
          "  warpgauge run dram 'placement/.*words:16' --repetitions 9",
          declare};
}

}  // namespace warpgauge::cli
