#include "profile/diagnose/diagnose.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profile/diagnose/advice.hpp"
#include "profile/diagnose/source_files.hpp"
#include "profile/experiment_names.hpp"
#include "sass/text.hpp"

namespace warpgauge::profile {
namespace {

Language language_of(const Kernel& kernel, const Subject& subject, SourceFiles& sources) {
  const auto is_in_triton = [&](const Access& access) { return sources.is_triton(access.place); };
  if (kernel.library == "PyTorch") return Language::pytorch;
  if (kernel.library == "XLA") return Language::xla;
  if (kernel.symbol.starts_with("triton_") || std::ranges::any_of(subject.accesses, is_in_triton)) {
    return Language::triton;
  }
  if (kernel.library == "CuPy") return Language::cupy;
  const bool has_lines = std::ranges::any_of(
      subject.accesses, [](const Access& a) { return a.place.line.has_value(); });
  return !has_lines && sass::contains(kernel.symbol, "_fusion") ? Language::xla : Language::cuda;
}

Subject subject_of(const Timing& timing, const Evidence& evidence) {
  Subject subject{.time_ns = evidence.replay_ns.value_or(timing.kernel.time_ns),
                  .shape = timing.shape,
                  .blocks_per_sm = timing.blocks_per_sm,
                  .sm_count = evidence.gpu->sm_count,
                  .shared_bytes_per_sm = evidence.gpu->shared_bytes_per_sm,
                  .is_replayed = evidence.replay_ns.has_value(),
                  .is_counted = evidence.trace != nullptr,
                  .code = evidence.code};
  if (evidence.trace) {
    const double scale = subject.blocks() / std::ceil(subject.blocks() / evidence.block_step);
    subject.accesses = counted_accesses(*evidence.trace, scale, evidence.code);
  }
  if (evidence.code) {
    std::ranges::move(listed_accesses(*evidence.code, subject.is_counted),
                      std::back_inserter(subject.accesses));
  }
  return subject;
}

// Returns why its bytes are not known, if they are not.
std::optional<std::string> add_counts(Kernel& kernel, const Subject& subject,
                                      const Evidence& evidence) {
  const Trace& trace = *evidence.trace;
  std::set<std::uint64_t> counted;
  kernel.sites.emplace();
  for (const Access& access : subject.accesses) {
    if (access.is_constant) continue;
    kernel.sites->push_back(access.site());
    if (access.place.address) counted.insert(*access.place.address);
  }
  if (subject.code) kernel.unseen = subject.code->unseen(counted);
  std::uint64_t read_by_tma = 0;
  std::uint64_t written_by_tma = 0;
  for (const MappedTensor& tensor : evidence.tensors) {
    read_by_tma += tensor.is_read ? tensor.bytes : 0;
    written_by_tma += tensor.is_written ? tensor.bytes : 0;
  }
  std::vector<std::string> unknown = kernel.unseen.value_or(std::vector<std::string>());
  // Without these instructions, it is counted ones that move the tensors.
  if (read_by_tma > 0 && std::erase(unknown, "UTMALDG") == 0) read_by_tma = 0;
  if (written_by_tma > 0 && std::erase(unknown, "UTMASTG") == 0) written_by_tma = 0;
  if (!unknown.empty())
    return fmt::format("Its accesses through {} cannot be counted.", fmt::join(unknown, ", "));
  if (trace.sites_full) return "It has more memory instructions than can be counted.";
  if (trace.regions_full) return "It touches more memory than can be kept track of.";
  kernel.bytes_read = static_cast<std::uint64_t>(subject.bytes_read()) + read_by_tma;
  kernel.bytes_written = static_cast<std::uint64_t>(subject.bytes_written()) + written_by_tma;
  return {};
}

void add_attainable_time(Kernel& kernel, Subject& subject, const Evidence& evidence) {
  const Costs& costs = *evidence.costs;
  const bool fits = *kernel.bytes_read + *kernel.bytes_written <= costs.device.l2_bytes;
  kernel.level = fits && !evidence.starts_cold ? MemoryLevel::l2 : MemoryLevel::dram;
  subject.latency_ns = kernel.level == MemoryLevel::l2 ? costs.l2_latency : costs.dram_latency;
  subject.attainable_ns = std::min(
      subject.time_ns,
      costs.attainable.nanoseconds(*kernel.bytes_read, *kernel.bytes_written, *kernel.level));
}

std::optional<std::string> remark_on(const Causes& causes, const Subject& subject,
                                     const Evidence& evidence) {
  if (!causes.all.empty()) {
    const bool lacks_price = !std::ranges::all_of(
        causes.all, [](const Cause& cause) { return cause.saving_ns.has_value(); });
    if (!lacks_price || !evidence.replay_ns || !evidence.code) return {};
    return "A fault has no price if its accesses cannot be switched off without changing the "
           "kernel's path, as when their values decide an address or a branch.";
  }
  if (subject.time_ns <= (1 + kSameTime) * subject.attainable_ns)
    return "It is within 10% of its attainable time.";
  if (evidence.from_nvidia) return "It is NVIDIA's own kernel, and those are never altered.";
  if (causes.memory_is_no_limit) return "Memory is not the limit.";
  if (causes.warps_wait)
    return "Its warps wait, though not for memory, so more work for each thread may help.";
  if (!subject.is_counted || !subject.is_replayed) return {};
  return "No fault was found in its accesses that would be worth fixing.";
}

}  // namespace

std::set<std::string> diagnose(Timing& timing, const Evidence& evidence, Lab& lab) {
  Kernel& kernel = timing.kernel;
  // CUPTI does not always say.
  if (evidence.code)
    kernel.local_bytes = std::max(kernel.local_bytes, evidence.code->frame_bytes());
  Subject subject = subject_of(timing, evidence);
  SourceFiles sources;
  const auto unknown_bytes = evidence.trace ? add_counts(kernel, subject, evidence) : std::nullopt;
  if (kernel.bytes_read && evidence.costs) add_attainable_time(kernel, subject, evidence);

  // The replay stands for launches that took a little more or less, or even did other work.
  const double scale = kernel.time_ns / subject.time_ns;
  if (subject.attainable_ns > 0) {
    const bool is_alike = std::abs(scale - 1) <= kSameTime;
    kernel.attainable_ns = std::min(kernel.time_ns, subject.attainable_ns * (is_alike ? 1 : scale));
  }
  const Causes causes = evidence.from_nvidia ? Causes{} : find_causes(subject, lab);
  kernel.predicted_ns =
      causes.predicted_ns ? std::optional(scale * *causes.predicted_ns) : std::nullopt;
  kernel.diagnoses.emplace();
  std::set<std::string> experiments{kNoAccesses, kFewerAccesses};
  const Language language = language_of(kernel, subject, sources);
  for (const Cause& cause : causes.all) {
    Diagnosis& added = kernel.diagnoses->emplace_back(diagnosis_of(cause, subject, language));
    if (cause.saving_ns) added.saving_ns = scale * *cause.saving_ns;
    added.source = sources.text_at(added.place);
    experiments.insert(cause.experiment);
  }
  kernel.remark =
      unknown_bytes && causes.all.empty() ? unknown_bytes : remark_on(causes, subject, evidence);
  return experiments;
}

}  // namespace warpgauge::profile
