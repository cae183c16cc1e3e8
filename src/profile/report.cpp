#include "profile/report.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/tables/json_text.hpp"
#include "profile/collected.hpp"
#include "profile/experiment_names.hpp"
#include "profile/kernel_names.hpp"
#include "profile/kernel_tables.hpp"
#include "profile/program/overview.hpp"
#include "profile/wording.hpp"
#include "result/encode.hpp"

namespace warpgauge::profile {
namespace {

// The name and the range get the room that the figures leave.
std::string headline_of(const Kernel& kernel, bool names_gpu) {
  std::string figures = fmt::format(
      "{}   {} x {}   {} of GPU time", names_gpu ? fmt::format(" on GPU {}", kernel.gpu) : "",
      time_with_digits(kernel.time_ns, 3), kernel.launches, percent_of(kernel.share.value_or(0)));
  if (kernel.predicted_ns) {
    figures += fmt::format("   about {} once fixed", time_with_digits(*kernel.predicted_ns, 2));
  } else if (kernel.attainable_ns) {
    figures += "   its bytes take " + time_with_digits(*kernel.attainable_ns, 3);
  }
  const auto within = [](const std::string& text, std::size_t room) {
    constexpr std::size_t kEllipsis = 3;
    return text.size() <= room ? text : shortened(text, std::max(room, kEllipsis) - kEllipsis);
  };
  const std::size_t room = Screen::kColumns - std::min<std::size_t>(figures.size(), 80);
  const std::string name = printable(short_name(kernel.name));
  const std::string range = kernel.range ? " in " + printable(*kernel.range) : "";
  const std::string fitted = within(name, room - std::min(range.size(), room / 3));
  return fitted + within(range, room - fitted.size()) + figures;
}

// A sentence, or nothing.
std::string about_replay(const Replay& replay) {
  if (replay.reason) {
    return (replay.status == ReplayStatus::failed ? "Its replay failed, so nothing has a price: "
                                                  : "It was not replayed: ") +
           *replay.reason + '.';
  }
  for (const auto& [name, ns] : replay.experiments) {
    const double share = 1 - ns / replay.time_ns.value_or(ns);
    if (name == kNoAccesses) {
      return fmt::format("Memory accesses take {} of its time: without them it ran in {}.",
                         percent_of(std::max(share, 0.0)), time_with_digits(ns, 3));
    }
    if (name == kFewerAccesses) {
      return fmt::format("Without those accesses that can be switched off, it ran in {}.",
                         time_with_digits(ns, 3));
    }
  }
  return "";
}

void add_costly_lines(Screen& screen, const Replay& replay) {
  constexpr std::size_t kMostLines = 3;
  std::vector<Variant> lines = costly_lines_in(replay);
  std::ranges::stable_sort(lines, {}, &Variant::time_ns);
  for (const auto& [name, ns] : std::span(lines).first(std::min(lines.size(), kMostLines))) {
    screen.detail(fmt::format("{}   {} less without it",
                              name.substr(std::string_view(kWithoutLine).size()),
                              time_with_digits(*replay.time_ns - ns, 2)));
  }
}

std::string price_text(const Diagnosis& diagnosis) {
  if (!diagnosis.saving_ns) return "";
  const std::string saving = time_with_digits(*diagnosis.saving_ns, 2);
  return diagnosis.measured ? "   saves " + saving : "   saves about " + saving;
}

bool is_at_limit(const Kernel& kernel) {
  return kernel.time_ns <= (1 + kSameTime) * kernel.attainable_ns.value_or(0);
}

bool has_faults(const Kernel& kernel) { return kernel.diagnoses && !kernel.diagnoses->empty(); }

void add_diagnoses(Screen& screen, const Kernel& kernel, bool names_gpu) {
  screen.heading(headline_of(kernel, names_gpu));
  const Replay replay = kernel.replay.value_or(Replay{});
  const std::vector<Diagnosis> diagnoses = kernel.diagnoses.value_or(std::vector<Diagnosis>{});
  if (const std::string text = about_replay(replay); !text.empty() && !is_at_limit(kernel))
    screen.detail(text);
  for (auto diagnosis = diagnoses.begin(); diagnosis != diagnoses.end(); ++diagnosis) {
    const std::string place = place_text(diagnosis->place);
    screen.detail(fmt::format("{}{}{}{}", place, place.empty() ? "" : "  ", diagnosis->summary,
                              price_text(*diagnosis)),
                  Tone::doubtful);
    const auto next = std::next(diagnosis);
    if (next == diagnoses.end() || next->advice != diagnosis->advice)
      screen.detail(diagnosis->advice);
  }
  if (kernel.remark) screen.detail(*kernel.remark);
  if (diagnoses.empty() && !is_at_limit(kernel)) add_costly_lines(screen, replay);
}

// The kernels that the user can change, those with faults first, for as long as there is room.
void add_details(Screen& screen, const Profile& profile, bool names_gpu, bool full) {
  constexpr int kLastLineToBegin = 30;
  std::vector<const Kernel*> examined;
  for (const Kernel& kernel : profile.kernels) {
    // In a short list, which may be one that --kernel chose, a library's kernels are of interest.
    const bool is_wanted =
        full || !kernel.library || (kernel.sites && profile.kernels.size() <= kMostRows);
    if (is_wanted && (kernel.diagnoses || kernel.remark || kernel.replay))
      examined.push_back(&kernel);
  }
  std::ranges::stable_partition(examined, [](const Kernel* kernel) { return has_faults(*kernel); });
  std::vector<std::string> at_limit;
  int left_out = 0;
  for (const Kernel* kernel : examined) {
    if (!full && !has_faults(*kernel) && is_at_limit(*kernel)) {
      const std::string name = short_name(kernel->name);
      if (std::ranges::count(at_limit, name) == 0) at_limit.push_back(name);
    } else if (full || screen.lines() < kLastLineToBegin) {
      add_diagnoses(screen, *kernel, names_gpu);
    } else {
      ++left_out;
    }
  }
  if (!at_limit.empty()) {
    screen.paragraph(
        fmt::format("Within 10% of the time that their bytes take: {}.", fmt::join(at_limit, ", ")),
        Tone::plain, 1);
  }
  if (left_out > 0) screen.paragraph(fmt::format("--full has the details of {} more.", left_out));
}

void add_hints(Screen& screen, const Profile& profile) {
  bool has_advice = false;
  bool lacks_lines = false;
  for (const Kernel& kernel : profile.kernels) {
    for (const Diagnosis& diagnosis : kernel.diagnoses.value_or(std::vector<Diagnosis>{})) {
      has_advice = true;
      lacks_lines =
          lacks_lines || (!kernel.library && diagnosis.place.instruction && !diagnosis.place.line);
    }
  }
  if (lacks_lines) {
    screen.paragraph(
        "For source lines, compile with -lineinfo, which does not change the code. CuPy takes "
        "it in a kernel's options, and Triton has lines unless TRITON_DISABLE_LINE_INFO is set.");
  }
  if (has_advice)
    screen.paragraph("`warpgauge explain NAME` gives the measurements behind advice.");
  if (!profile.traced && !profile.kernels.empty()) {
    screen.paragraph("To learn why they take this long, add --trace.");
  }
}

std::string readable(const Profile& profile, const Device& device, Style style, bool full) {
  const bool names_gpu = std::ranges::any_of(profile.kernels, &Kernel::gpu);
  Screen screen(style);
  add_overview(screen, profile, style, full);
  add_details(screen, profile, names_gpu, full);
  if (!profile.kernels.empty()) {
    screen.paragraph(
        fmt::format("Kernels ran for {} in all on {}.", time_with_digits(profile.gpu_time_ns, 3),
                    names_gpu ? "several GPUs" : device.name),
        Tone::strong);
    add_kernel_tables(screen, profile, names_gpu, full);
  }
  for (const std::string& note : profile.notes) screen.paragraph(note);
  add_hints(screen, profile);
  return screen.text();
}

}  // namespace

std::string render(const Profile& profile, const Device& device, Style style, bool full) {
  if (style.format == Format::csv) return render(kernel_figures(profile), Format::csv);
  if (style.format != Format::json) return readable(profile, device, style, full);
  return json_text({{"device", device.name},
                    {"traced", profile.traced},
                    {"gpu_time_ns", profile.gpu_time_ns},
                    {"program", encode(profile.program, Unknown::null)},
                    {"opportunities", encode(profile.opportunities, Unknown::null)},
                    {"notes", profile.notes}},
                   "kernels", profile.kernels,
                   [](const Kernel& kernel) { return encode(kernel, Unknown::null); });
}

}  // namespace warpgauge::profile
