#include "profile/replay/experiments.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/statistics.hpp"
#include "base/tables/figures.hpp"
#include "profile/experiment_names.hpp"

namespace warpgauge::profile {
namespace {

// Beyond this, a launch is steady enough to be timed once, outlasts what L2 held at its start, and
// takes long to count.
constexpr double kLongLaunchNs = 2e6;

// A prime, so that it falls in with no row of a grid.
unsigned block_step_for(const Shape& shape, double ns) {
  constexpr unsigned kStep = 61;
  constexpr std::uint64_t kFewestCounted = 256;
  return ns > kLongLaunchNs && shape.blocks() >= kStep * kFewestCounted ? kStep : 1;
}

std::uint64_t most_bytes_in(double ns, const Device& gpu) {
  constexpr double kIfUnknown = 1e12;
  const double peak = gpu.peak_dram_bytes_per_second;
  return static_cast<std::uint64_t>(ns * 1e-9 * (peak > 0 ? peak : kIfUnknown)) + gpu.l2_bytes;
}

bool is_same_order(const Order& a, const Order& b) {
  return a.grid == b.grid && a.shared_bytes == b.shared_bytes &&
         std::ranges::equal(a.edits, b.edits, [](const auto& x, const auto& y) {
           return x.address == y.address && x.alteration == y.alteration;
         });
}

// Of the instructions that an experiment left alone.
std::map<Count, Count> requests_in(const Trace& trace, const std::vector<sass::Edit>& edits) {
  std::map<Count, Count> requests;
  for (const SiteSlot& site : trace.sites) {
    const Count address = site.key - site.key % kKindsOfAccess - trace.first_pc;
    if (address < trace.code_bytes) requests[address] += site.counts[kLanes];
  }
  for (const sass::Edit& edit : edits) requests.erase(edit.address);
  return requests;
}

// At both ends of each tensor. They all differ, or copying one onto another would not show.
std::vector<Mark> marks_on(const std::vector<MappedTensor>& tensors, std::uint64_t first_word) {
  std::vector<Mark> marks;
  for (const MappedTensor& each : tensors) {
    for (const std::uint64_t address : {each.span.address, each.span.end() - sizeof first_word})
      marks.push_back({address, first_word + marks.size()});
  }
  return marks;
}

}  // namespace

Experiments::Experiments(Replayer& replayer, const Target& target, const Device& gpu,
                         double median_ns)
    : replayer_(&replayer),
      gpu_(&gpu),
      own_ns_(target.launch.ns),
      median_ns_(median_ns),
      capture_(&target.capture),
      order_{.capture = target.launch.capture,
             .most_bytes = most_bytes_in(own_ns_, gpu),
             .grid = target.capture.shape.grid,
             .repetitions = own_ns_ > kLongLaunchNs ? 1 : 3,
             .block_step = block_step_for(target.capture.shape, own_ns_)} {}

Reply Experiments::count() {
  Reply reply = replayer_->ask(Task::count, *gpu_, order_, own_ns_);
  if (reply.blame == Blame::nobody) trace_ = reply.trace;
  return reply;
}

std::optional<double> Experiments::median_in(const Order& order) {
  Reply reply = replayer_->ask(Task::time, *gpu_, order, own_ns_);
  error_ = reply.error;
  if (reply.blame != Blame::nobody) return {};
  const double ns = median_of(std::move(reply.times_ns));
  spent_ns_ += ns * order.repetitions;
  return ns;
}

// What L2 held in the program is not known, so this finds the state that gives the same time. The
// captured launch is often a kernel's first, and follows our copies, so it may have been slower
// than its like. A replay that takes their median time is as good.
bool Experiments::reproduce(const KernelCode* code) {
  const auto miss = [&](double ns) {
    const double of_median = std::abs(ns / median_ns_ - 1);
    return of_median <= kSameTime ? of_median : kSameTime + std::abs(ns / own_ns_ - 1);
  };
  const auto has_match = [&] { return replay_.time_ns && miss(*replay_.time_ns) <= 2 * kSameTime; };
  Order order = order_;
  for (const CacheState cache :
       {CacheState::flushed, CacheState::clean, CacheState::after_restoring,
        CacheState::after_same_launch, CacheState::only_restored, CacheState::after_loading}) {
    constexpr double kNoise = 0.02;
    // The last two differ only for the shortest kernels.
    if (cache == CacheState::only_restored && has_match()) break;
    order.cache = cache;
    const std::optional<double> ns = median_in(order);
    if (!ns) break;
    if (!replay_.time_ns || miss(*ns) + kNoise < miss(*replay_.time_ns)) {
      replay_.time_ns = ns;
      order_.cache = cache;
    }
    if (own_ns_ > kLongLaunchNs || miss(*ns) <= kNoise) break;
  }
  const bool matches = has_match();
  replay_.status = matches ? ReplayStatus::ok : ReplayStatus::failed;
  if (matches) {
    code_ = code;
  } else {
    replay_.reason = !replay_.time_ns
                         ? error_
                         : fmt::format("it took {}, and {} in the program",
                                       duration_text(replay_.time_ns), duration_text(own_ns_));
    if (!replay_.time_ns && !capture_->is_whole())
      *replay_.reason += ", and only a part of its memory was captured";
  }
  return matches;
}

// A tensor is written if the launch removes its marks, and read too if other marks leave other
// values.
std::vector<MappedTensor> Experiments::with_directions(std::vector<MappedTensor> tensors) {
  // Finite in every floating-point format.
  constexpr std::uint64_t kNegative = 0xBCBC'BCBC'BCBC'BCBC;
  constexpr std::uint64_t kPositive = 0x4141'4141'4141'4141;
  const auto marks_after = [&](std::vector<Mark> marks) {
    Order order = order_;
    order.cache = CacheState::after_restoring;
    order.repetitions = 1;
    order.marks = std::move(marks);
    return replayer_->ask(Task::time, *gpu_, order, own_ns_).marks;
  };
  std::uint64_t bytes = 0;
  for (const MappedTensor& tensor : tensors) bytes += tensor.bytes;
  if (tensors.empty() || bytes > order_.most_bytes) return {};  // it can have used only a part
  const std::vector<Mark> marks = marks_on(tensors, kNegative);
  const std::vector<Mark> left = marks_after(marks);
  if (left.empty()) return {};
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    MappedTensor& tensor = tensors[i];
    tensor.is_written = left[2 * i] != marks[2 * i];
    if (tensor.is_written != (left[2 * i + 1] != marks[2 * i + 1])) return {};
    tensor.is_read = true;
    if (!tensor.is_written) continue;
    const std::vector<Mark> result = marks_after(marks_on({tensor}, kNegative));
    tensor.is_read = result.empty() || result != marks_after(marks_on({tensor}, kPositive));
  }
  return tensors;
}

std::optional<double> Experiments::time_of(const std::string& name, const Order& order) {
  constexpr int kMostFailures = 3;  // each costs a new process
  const auto known = std::ranges::find_if(
      made_, [&](const Made& made) { return is_same_order(made.order, order); });
  if (known != made_.end()) {
    const bool is_named =
        std::ranges::any_of(made_, [&](const Made& made) { return made.name == name; });
    if (is_named) return known->ns;
    return made_.emplace_back(Made{name, order, known->ns}).ns;
  }
  if (code_ == nullptr || failures_ == kMostFailures) return {};
  const std::optional<double> ns = median_in(order);
  if (!ns) ++failures_;
  made_.push_back({name, order, ns});
  return ns;
}

std::optional<Timed> Experiments::time_with(const std::string& name, const Changes& changes) {
  if (code_ == nullptr) return {};
  std::set<std::uint64_t> wanted;
  for (const auto& [address, alteration] : changes) wanted.insert(address);
  sass::SwitchedOff off = code_->flow().switch_off(wanted);
  if (off.accesses.empty()) return {};
  Order order = order_;
  order.edits = sass::edits_for(off, sass::Alteration::guard_off);
  for (sass::Edit& edit : order.edits) {
    if (off.accesses.contains(edit.address)) edit.alteration = changes.at(edit.address);
  }
  const std::optional<double> ns = time_of(name, order);
  return ns ? std::optional(Timed{*ns, std::move(off.accesses)}) : std::nullopt;
}

std::optional<double> Experiments::time_at_occupancy(const std::string& name, int blocks_per_sm) {
  if (capture_->cooperative) return {};  // all its blocks must run at once
  constexpr std::uint64_t kUnit = 256;   // in which shared memory is given out, at most
  const std::uint64_t reserved = gpu_->shared_bytes_per_sm - gpu_->max_shared_bytes_per_block;
  Order order = order_;
  order.shared_bytes = gpu_->shared_bytes_per_sm / blocks_per_sm / kUnit * kUnit - reserved;
  return time_of(name, order);
}

std::optional<double> Experiments::time_empty() {
  Order order = order_;
  order.edits = {{0, sass::Alteration::exit}};
  return time_of(kEmptyBlocks, order);
}

std::optional<double> Experiments::time_in_grid(const std::array<int, 3>& grid) {
  Order order = order_;
  order.grid = grid;
  return time_of(kWholeWaves, order);
}

bool Experiments::has_time() const {
  constexpr double kMostNs = 1e9;
  return spent_ns_ < kMostNs;
}

bool Experiments::check_paths(const std::set<std::string>& names) {
  if (!trace_ || own_ns_ > kLongLaunchNs) return false;
  bool struck_out = false;
  for (const Made& made : made_) {
    if (!made.ns || made.is_checked || made.name == kEmptyBlocks || made.order.edits.empty() ||
        !names.contains(made.name))
      continue;
    const std::map<Count, Count> expected = requests_in(*trace_, made.order.edits);
    if (expected.empty()) continue;
    const Reply reply = replayer_->ask(Task::count, *gpu_, made.order, own_ns_);
    const bool is_same =
        reply.blame == Blame::nobody && requests_in(reply.trace, made.order.edits) == expected;
    struck_out = struck_out || !is_same;
    for (Made& twin : made_) {
      if (!is_same_order(twin.order, made.order)) continue;
      twin.is_checked = true;
      if (!is_same) twin.ns.reset();
    }
  }
  return struck_out;
}

Replay Experiments::outcome() const {
  Replay replay = replay_;
  for (const Made& made : made_) {
    if (made.ns) replay.experiments.push_back({made.name, *made.ns});
  }
  return replay;
}

}  // namespace warpgauge::profile
