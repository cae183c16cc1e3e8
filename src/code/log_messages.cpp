#include "code/log_messages.hpp"

#include "code/text.hpp"

namespace warpgauge::code {
namespace {

using Kind = Message::Kind;
using MessageReader = std::function<void(Message)>;

constexpr std::string_view kFrame = " bytes stack frame";

// The figure that the text ends with: "12", or "8+16" from old toolkits.
Figure trailing_figure(std::string_view text) {
  const std::string_view figure = text.substr(text.find_last_not_of("0123456789+-,.") + 1);
  // CUDA 13.0 can count below zero when every spill went to shared memory.
  if (figure.starts_with('-') && leading_number(figure.substr(1))) return 0;
  if (figure.find_first_of("-,.") != kNowhere) return {};
  const Figure first = leading_number(figure);
  if (!first || !contains(figure, "+")) return first;
  const Figure second = leading_number(after(figure, "+"));
  return second ? Figure(*first + *second) : Figure();
}

Figure figure_before(std::string_view text, std::string_view unit) {
  return contains(text, unit) ? trailing_figure(before(text, unit)) : Figure();
}

// What stands before `end`, without its quotes. A demangled name has spaces and commas.
std::string name_before(std::string_view text, std::string_view end) {
  text = trim(text);
  if (text.starts_with('\'') || text.starts_with('"')) {
    return std::string(before(text.substr(1), text.substr(0, 1)));
  }
  return std::string(trim(before(text, end)));
}

std::string arch_in(std::string_view text) {
  const std::string_view rest = after(text, "sm_");
  if (!leading_number(rest)) return {};
  const std::size_t end = rest.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz");
  return "sm_" + std::string(rest.substr(0, end));
}

Resources spills_in(std::string_view text) {
  return {.spill_store_bytes = figure_before(text, " bytes spill stores"),
          .spill_load_bytes = figure_before(text, " bytes spill loads")};
}

Resources usage_in(std::string_view text) {
  Resources usage{.registers = figure_before(text, " registers"),
                  .cumulative_stack_bytes = figure_before(text, " bytes cumulative stack"),
                  .shared_bytes = figure_before(text, " bytes smem"),
                  .local_bytes = figure_before(text, " bytes lmem"),
                  .barriers = figure_before(text, " barriers")};
  // ptxas leaves shared memory out where there is none.
  if (!contains(text, " bytes smem")) usage.shared_bytes = 0;
  for (std::string_view rest = text; contains(rest, " bytes cmem"); rest = after(rest, "cmem")) {
    usage.constant_bytes =
        usage.constant_bytes.value_or(0) + figure_before(rest, " bytes cmem").value_or(0);
  }
  return usage;
}

void read_frame(std::string_view text, const MessageReader& reader) {
  if (!contains(text, kFrame)) return;
  Resources frame = spills_in(text);
  frame.stack_bytes = frame.frame_bytes = figure_before(text, kFrame);
  if (frame.stack_bytes) reader({Kind::frame, std::move(frame)});
}

void read_warning(std::string_view text, const MessageReader& reader) {
  Message message{Kind::warning};
  if (contains(text, "Registers are spilled to local memory")) {
    message.says = spills_in(text);
    message.says.spill_warning = true;
  } else if (contains(text, "Local memory used for function")) {
    message.says.frame_bytes = leading_number(after(text, "size of stack frame: "));
    message.says.stack_bytes = message.says.frame_bytes;
  } else if (contains(text, "Stack size for entry function")) {
    message = {Kind::unbounded, {.arch = arch_in(after(text, "(target:"))}};
  } else {
    return;
  }
  message.says.symbol = name_before(after(text, "function "), ",");
  if (!message.says.symbol.empty()) reader(std::move(message));
}

void read_nvlink(std::string_view text, const MessageReader& reader) {
  const std::string arch = arch_in(after(text, "(target:"));
  if (const auto rest = after(text, "Function properties for "); !rest.empty()) {
    reader({Kind::link_properties, {.symbol = name_before(rest, ": "), .arch = arch}});
  } else if (Resources usage = usage_in(after(text, "used ")); usage.registers) {
    usage.arch = arch;
    usage.stack_bytes = usage.cumulative_stack_bytes = figure_before(text, " stack,");
    reader({Kind::link_usage, std::move(usage)});
  } else {
    read_warning(text, reader);
  }
}

void read_ptxas(std::string_view text, const MessageReader& reader) {
  if (const auto entry = after(text, "Compiling entry function "); !entry.empty()) {
    reader({Kind::entry,
            {.symbol = name_before(entry, " for "), .arch = arch_in(after(entry, " for "))}});
  } else if (auto name = after(text, "Function properties for "); !name.empty()) {
    if (contains(name, kFrame)) name = name.substr(0, before(name, kFrame).rfind(' '));
    reader({Kind::properties, {.symbol = name_before(name, "\n")}});
  } else if (Resources usage = usage_in(after(text, "Used ")); usage.registers) {
    reader({Kind::usage, std::move(usage)});
  } else if (contains(text, " bytes gmem")) {
    reader({Kind::module});
  } else {
    read_warning(text, reader);
  }
  read_frame(text, reader);
}

}  // namespace

void read_messages(std::string_view line, const MessageReader& reader) {
  // Each search goes on from its last hit, so that a line full of hits is still read once.
  std::size_t ptxas = line.find("ptxas ");
  std::size_t nvlink = line.find("nvlink ");
  read_frame(line.substr(0, std::min(ptxas, nvlink)), reader);
  while (ptxas != nvlink) {
    const std::size_t start = std::min(ptxas, nvlink);
    const bool from_ptxas = start == ptxas;
    if (from_ptxas) {
      ptxas = line.find("ptxas ", start + 1);
    } else {
      nvlink = line.find("nvlink ", start + 1);
    }
    const std::string_view text = line.substr(start, std::min(ptxas, nvlink) - start);
    from_ptxas ? read_ptxas(text, reader) : read_nvlink(text, reader);
  }
}

}  // namespace warpgauge::code
