#include "profile/program/opportunities.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/advice.hpp"
#include "profile/kernel_names.hpp"
#include "profile/wording.hpp"
#include "sass/text.hpp"

namespace warpgauge::profile {
namespace {

// CUTLASS names a product after the elements that it may load at once. Only doubles and complex
// numbers need no more than two.
bool is_unaligned_product(std::string_view kernel) {
  const auto alignment = sass::leading_number(sass::after(kernel, "_align"));
  return sass::contains(kernel, "tensorop") && alignment && *alignment <= 2 &&
         !sass::contains_any(kernel, {"_d884", "_z884", "_d16", "_z16", "_c16"});
}

// One of XLA's own matrix products, or a softmax that is not a loss's.
bool may_be_attention(std::string_view kernel) {
  return sass::contains_any(kernel, {"gemm_fusion", "softmax", "SoftMax"}) &&
         !sass::contains_any(kernel, {"log_softmax", "LogSoftMax"});
}

bool is_convolution(std::string_view op) {
  return op.starts_with("conv") || op.starts_with("Conv");
}

// A library's kernels that run only because of how it is called.
struct Avoidable {
  const char* kind;
  bool (*is_one)(std::string_view kernel, std::string_view op);
  bool at_most;  // another layout also speeds up other kernels
  const char* advice;
};

constexpr std::array kAvoidable = {
    Avoidable{"layout",
              [](std::string_view kernel, std::string_view /*op*/) {
                return sass::contains_any(kernel, {"nchwToNhwc", "nhwcToNchw"});
              },
              false,
              "Layouts are converted around each convolution. Use channels_last (NHWC) for the "
              "model and its input."},
    // Those in a convolution have the image's sizes, which are not the caller's to pad.
    Avoidable{"unaligned_product",
              [](std::string_view kernel, std::string_view op) {
                return is_unaligned_product(kernel) && !is_convolution(op);
              },
              true,
              "Unaligned matrix products take a slow kernel. Pad each size to a multiple of 64."}};

// "add" for CuPy's "cupy_add__float64_float64_float64".
std::string briefest_name(const Kernel& kernel) {
  const std::string name = short_name(kernel.name);
  return kernel.library == "CuPy" ? std::string(sass::before(sass::after(name, "cupy_"), "__"))
                                  : name;
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

// Sums up the steady work, and gives the sums for one step.
class Tab {
 public:
  Opportunity& row(std::string_view kind, const Caller& caller) {
    return rows_
        .try_emplace({std::string(kind), caller.file, caller.line, caller.op},
                     Opportunity{.kind = std::string(kind),
                                 .file = caller.file,
                                 .line = caller.line,
                                 .op = caller.op})
        .first->second;
  }

  // The largest first.
  [[nodiscard]] std::vector<Opportunity> per_step(const Steps& steps) const {
    std::vector<Opportunity> all;
    for (const auto& [key, row] : rows_) {
      Opportunity& added = all.emplace_back(row);
      added.saving_ns /= steps.steady_steps;
      if (row.bytes)
        added.bytes =
            static_cast<std::uint64_t>(static_cast<double>(*row.bytes) / steps.steady_steps);
    }
    std::ranges::stable_sort(all, std::greater(), &Opportunity::saving_ns);
    return all;
  }

 private:
  std::map<std::tuple<std::string, std::optional<std::string>, std::optional<int>,
                      std::optional<std::string>>,
           Opportunity>
      rows_;
};

// For what one change cures everywhere. It is put at the costliest line; a backward pass has none.
Opportunity all_in_one(const std::vector<Opportunity>& rows) {
  const auto placed =
      std::ranges::find_if(rows, [](const Opportunity& row) { return row.line.has_value(); });
  Opportunity sum = placed == rows.end() ? rows.front() : *placed;
  sum.saving_ns = 0;
  for (const Opportunity& row : rows) {
    sum.saving_ns += row.saving_ns;
    for (const std::string& name : row.kernels) add_once(sum.kernels, name);
  }
  return sum;
}

class Finder {
 public:
  Finder(const Steps& steps, const ShapeIndex& shapes, const Callers& callers)
      : steps_(steps), shapes_(shapes), callers_(callers) {
    std::ranges::copy_if(steps.work, std::back_inserter(steady_), &Work::is_steady);
  }

  // Where nothing repeats, waiting cannot be told from starting up.
  void add_idle_time() {
    constexpr double kWorthMention = 0.1;
    if (steps_.parts_ns.empty()) return;
    Tab tab;
    double in_long_gaps_ns = 0;
    for (const Work& work : steady_) {
      Caller line = callers_.of(work.event);
      if (line.line) line.op.reset();
      tab.row("idle", line).saving_ns += work.idle_before_ns;
      if (work.idle_before_ns > kWorthMention * steps_.budget.idle_ns)
        in_long_gaps_ns += work.idle_before_ns;
    }
    Opportunity idle = all_in_one(tab.per_step(steps_));
    if (idle.saving_ns < kWorthMention * steps_.budget.step_ns) return;
    idle.advice = 2 * in_long_gaps_ns / steps_.steady_steps > idle.saving_ns
                      ? "The GPU waits for the host before this. Do less on the host, do it while "
                        "the GPU works, or replay a CUDA graph."
                      : fmt::format(
                            "The GPU waits for the host between {} launches. Replay them as a CUDA "
                            "graph, or do less on the host.",
                            steps_.budget.launches);
    idle.at_most = true;
    found_.push_back(std::move(idle));
  }

  void add_pageable_copies() {
    constexpr std::uint64_t kLeastBytes = 1 << 18;  // a smaller one's time is mostly latency
    Tab tab;
    for (const Work& work : steady_) {
      if (work.event.activity != Activity::pageable_copy || work.event.bytes < kLeastBytes)
        continue;
      Opportunity& row = tab.row("pageable_copy", callers_.of(work.event));
      row.saving_ns += work.alone_ns;
      row.bytes = row.bytes.value_or(0) + work.event.bytes;
    }
    for (Opportunity& row : tab.per_step(steps_)) {
      row.advice =
          fmt::format("{} are copied through pageable memory. {}, and copy while kernels run.",
                      bytes_in_words(row.bytes.value_or(0)), advice::kPinned.in_cuda);
      found_.push_back(std::move(row));
    }
  }

  void add_avoidable_kernels(const Avoidable& avoidable) {
    Tab tab;
    for (const Work& work : steady_) {
      const Timing* timing = shapes_.timing_of(work.event);
      const Caller& caller = callers_.of(work.event);
      if (timing == nullptr || !avoidable.is_one(timing->kernel.name, caller.op.value_or("")))
        continue;
      Opportunity& row = tab.row(avoidable.kind, caller);
      row.saving_ns += work.event.ns();
      row.at_most = avoidable.at_most;
      row.advice = avoidable.advice;
      add_once(row.kernels, timing->kernel.name);
    }
    const std::vector<Opportunity> rows = tab.per_step(steps_);
    if (rows.empty()) return;
    // A library may still convert a few small tensors once the advice has been followed.
    constexpr double kLeftOver = 0.02;
    if (Opportunity sum = all_in_one(rows); sum.saving_ns > kLeftOver * steps_.budget.kernel_ns)
      found_.push_back(std::move(sum));
  }

  void add_diagnoses() {
    Tab tab;
    for (const Work& work : steady_) {
      const Timing* timing = shapes_.timing_of(work.event);
      const Diagnosis* fault = timing == nullptr ? nullptr : fault_to_fix(timing->kernel);
      if (fault == nullptr) continue;
      const Kernel& kernel = timing->kernel;
      Caller place = callers_.of(work.event);
      const std::string file = fault->place.file.value_or("");
      if (!kernel.library && fault->place.line && is_users_file(file)) {
        place = {file, fault->place.line};
      }
      if (!place.op || !kernel.library) place.op = briefest_name(kernel);
      Opportunity& row = tab.row(to_string(fault->kind), place);
      if (kernel.predicted_ns || fault->saving_ns) {
        row.saving_ns +=
            kernel.predicted_ns ? kernel.time_ns - *kernel.predicted_ns : *fault->saving_ns;
      } else if (!kernel.library && kernel.attainable_ns) {
        row.saving_ns += kernel.time_ns - *kernel.attainable_ns;  // it could not be priced
        row.at_most = true;
      }
      if (row.advice.empty()) row.advice = as_sentence(fault->summary) + ' ' + fault->advice;
      add_once(row.kernels, kernel.name);
    }
    std::ranges::move(tab.per_step(steps_), std::back_inserter(found_));
  }

  void add_round_trips(const std::vector<RoundTrip>& trips) {
    Tab tab;
    for (const RoundTrip& trip : trips) {
      Caller place = callers_.of(trip.launches.front()->event);
      std::vector<std::string> operators;
      std::vector<std::string> kernels;
      std::vector<std::string> lines;
      for (const Work* work : trip.launches) {
        const Caller& caller = callers_.of(work->event);
        const Kernel& kernel = shapes_.timing_of(work->event)->kernel;
        add_once(operators, caller.op && kernel.library ? *caller.op : briefest_name(kernel));
        add_once(kernels, kernel.name);
        if (caller.line) add_once(lines, line_text(caller.file, caller.line));
      }
      place.op = fmt::format("{}", fmt::join(operators, ", "));
      Opportunity& row = tab.row("round_trip", place);
      row.saving_ns += trip.saving_ns;
      row.bytes = row.bytes.value_or(0) + trip.bytes;
      for (const std::string& name : kernels) add_once(row.kernels, name);
      row.advice =
          fmt::format("Fuse these {} kernels{}.", trip.launches.size(),
                      lines.size() > 1 ? fmt::format(" ({})", fmt::join(lines, ", ")) : "");
      if (std::ranges::any_of(kernels, may_be_attention))
        row.advice += " For attention, call the framework's fused function.";
    }
    for (Opportunity& row : tab.per_step(steps_)) {
      row.advice = fmt::format("{} are written only for the next kernel to read. {}",
                               bytes_in_words(row.bytes.value_or(0)), row.advice);
      found_.push_back(std::move(row));
    }
  }

  std::vector<Opportunity> ranked() {
    constexpr double kLeastShare = 0.005;
    const Budget& budget = steps_.budget;
    std::erase_if(found_, [&](const Opportunity& each) {
      return each.saving_ns < kLeastShare * (budget.kernel_ns + budget.copy_ns);
    });
    std::ranges::stable_sort(found_, std::greater(), &Opportunity::saving_ns);
    return std::move(found_);
  }

 private:
  // Of a library's kernel, a caller can change only the layout of what it is given.
  static const Diagnosis* fault_to_fix(const Kernel& kernel) {
    if (!kernel.diagnoses || kernel.diagnoses->empty()) return nullptr;
    const Diagnosis& first = kernel.diagnoses->front();
    return !kernel.library || first.kind == Fault::uncoalesced ? &first : nullptr;
  }

  const Steps& steps_;
  const ShapeIndex& shapes_;
  const Callers& callers_;
  std::vector<Work> steady_;
  std::vector<Opportunity> found_;
};

}  // namespace

std::vector<Opportunity> find_opportunities(const Steps& steps, const ShapeIndex& shapes,
                                            const Callers& callers,
                                            const std::vector<RoundTrip>& round_trips) {
  Finder finder(steps, shapes, callers);
  finder.add_idle_time();
  finder.add_pageable_copies();
  for (const Avoidable& avoidable : kAvoidable) finder.add_avoidable_kernels(avoidable);
  finder.add_diagnoses();
  finder.add_round_trips(round_trips);
  return finder.ranked();
}

}  // namespace warpgauge::profile
