// Costs do not add: one fault can hide another, and removing both may save far more than the sum,
// or no more than the larger. So each suspect is timed with those that were found before it already
// fixed, and the prediction is an experiment too. No time is taken to go below the attainable one.
#include "profile/diagnose/causes.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "profile/diagnose/reshaping.hpp"
#include "profile/experiment_names.hpp"
#include "profile/wording.hpp"

namespace warpgauge::profile {
namespace {

constexpr std::size_t kMostCauses = 3;
// A fix is worth telling if it makes the kernel this many times as fast, and saves more than the
// attainable time of a short kernel is uncertain by.
constexpr double kWorthwhile = 1.15;
constexpr double kLeastSavingNs = 2000;

bool is_worthwhile(double before_ns, double after_ns) {
  return before_ns >= kWorthwhile * after_ns && before_ns - after_ns >= kLeastSavingNs;
}

std::string line_name(const Access& access) {
  return fmt::format("{} {} {}", place_text(access.place),
                     access.is_constant ? "constant" : to_string(access.space),
                     to_string(access.op));
}

// Some suspects, taken as fixed.
struct Fixed {
  std::string name;
  Changes changes;
  double ns = 0;
  double timed_ns = ns;  // of the experiment
  double left_ns = 0;    // that the accesses would still take once fixed, and did not in it
};

class Inquiry {
 public:
  Inquiry(const Subject& subject, Lab& lab)
      : subject_(subject), lab_(lab), fixed_{.ns = subject.time_ns} {}

  Causes run() {
    time_without_memory();
    if (!is_worthwhile(subject_.time_ns, subject_.attainable_ns)) return conclude(0);
    std::vector<Suspect> wasteful = wasteful_accesses(subject_);
    Accesses others = subject_.all();
    for (const Suspect& suspect : wasteful) {
      note_suspect(suspect);
      std::erase_if(others, [&](const Access* each) {
        return std::ranges::count(suspect.accesses, each) > 0;
      });
    }
    price_waste(std::move(wasteful));
    const std::size_t wastes = causes_.size();
    if (has_room_for_rewrite()) price_avoidable(others);
    if (is_small()) {
      price_small_launch();
    } else {
      price_last_wave();
    }
    time_lines();
    return conclude(wastes);
  }

 private:
  // Its fix would also save addresses and guards, which no experiment removes.
  void note_suspect(const Suspect& suspect) {
    has_global_suspect_ |= suspect.accesses.front()->is_in(Space::global);
  }

  [[nodiscard]] double bounded(double ns) const {
    return std::min(subject_.time_ns, std::max(ns, subject_.attainable_ns));
  }

  [[nodiscard]] Changes changes_for(const Suspect& suspect) const {
    Changes changes;
    for (const Access* access : suspect.accesses) {
      const auto* instruction = subject_.code && access->place.address
                                    ? subject_.code->access_at(*access->place.address)
                                    : nullptr;
      if (instruction == nullptr) continue;
      const bool applies =
          suspect.alteration != sass::Alteration::one_address || instruction->takes_one_address;
      changes[instruction->address] = applies ? suspect.alteration : sass::Alteration::guard_off;
    }
    return changes;
  }

  static double share_changed(const Accesses& accesses, const Timed& timed) {
    // Without counts, each instruction weighs the same.
    const auto weight = [](const Access& access) { return 1 + access.traffic(); };
    return sum_of(accesses,
                  [&](const Access& access) {
                    return access.place.address && timed.changed.contains(*access.place.address)
                               ? weight(access)
                               : 0;
                  }) /
           sum_of(accesses, weight);
  }

  // Nothing unless most of the suspect could be switched off.
  std::optional<Fixed> fix(const Suspect& suspect, const Fixed& before) {
    Fixed after{before.name + (before.name.empty() ? "no " : ", no ") + suspect.name,
                changes_for(suspect)};
    after.changes.insert(before.changes.begin(), before.changes.end());
    const std::optional<Timed> timed = lab_.time_with(after.name, after.changes);
    if (!timed || share_changed(suspect.accesses, *timed) < 0.5) return {};
    after.timed_ns = timed->ns;
    after.left_ns =
        before.left_ns + share_left(suspect) * std::max(before.timed_ns - timed->ns, 0.0);
    after.ns = bounded(after.timed_ns + after.left_ns);
    return after;
  }

  void time_without_memory() {
    const Suspect all{.accesses = subject_.all(), .alteration = sass::Alteration::no_instruction};
    if (subject_.code == nullptr || all.accesses.empty()) return;
    const Changes changes = changes_for(all);
    std::set<std::uint64_t> wanted;
    for (const auto& [address, alteration] : changes) wanted.insert(address);
    constexpr double kNearlyAll = 0.99;
    const bool is_all =
        share_changed(all.accesses, {0, subject_.code->flow().switch_off(wanted).accesses}) >=
            kNearlyAll &&
        std::ranges::none_of(subject_.code->flow().accesses(), &sass::MemoryInstruction::is_fixed);
    if (const auto timed = lab_.time_with(is_all ? kNoAccesses : kFewerAccesses, changes)) {
      least_ns_ = timed->ns;
      if (is_all) without_memory_ns_ = timed->ns;
    }
    empty_ns_ = lab_.time_empty();
  }

  void price_waste(std::vector<Suspect> suspects) {
    // A load that gives another suspect its addresses can be switched off only after that one.
    std::ranges::stable_partition(
        suspects, [&](const Suspect& each) { return fix(each, fixed_).has_value(); });
    std::vector<Suspect> priced;
    Fixed all = fixed_;
    for (const Suspect& suspect : suspects) {
      const std::optional<Fixed> after = fix(suspect, all);
      all = after.value_or(all);
      if (after || fix(suspect, fixed_)) {
        priced.push_back(suspect);
      } else if (may_matter(suspect)) {
        unpriced_.push_back({suspect.kind, by_line(suspect.accesses).front()});
      }
    }
    // Lesser faults are named too, until those that are named are worth fixing together.
    const auto goes_on = [&] {
      return is_worthwhile(subject_.time_ns, all.ns) &&
             (is_worthwhile(fixed_.ns, all.ns) || !is_worthwhile(subject_.time_ns, fixed_.ns));
    };
    while (!priced.empty() && goes_on()) {
      const auto best = std::ranges::min_element(priced, {}, [&](const Suspect& each) {
        return fix(each, fixed_).value_or(Fixed{.ns = HUGE_VAL}).ns;
      });
      if (const std::optional<Fixed> after = fix(*best, fixed_)) {
        const Fixed nothing{.ns = subject_.time_ns};
        const double alone_ns = fix(*best, nothing).value_or(nothing).ns;
        add_lines(*best, *after, std::max(subject_.time_ns - alone_ns, fixed_.ns - after->ns));
        fixed_ = *after;
      }
      priced.erase(best);
    }
  }

  // Its waste is a fair part of all that the kernel asks of memory.
  // Without counts, that is known only of an argument's copy, which every thread makes.
  [[nodiscard]] bool may_matter(const Suspect& suspect) const {
    if (!subject_.is_counted) {
      return suspect.kind == Fault::local_memory && !subject_.code->argument_copies().empty();
    }
    const auto waste = [&](const Access& access) {
      const bool is_needless =
          suspect.kind != Fault::uncoalesced && suspect.kind != Fault::bank_conflict;
      return access.traffic() -
             (is_needless ? 0 : access[kIdealSectors] + access[kIdealWavefronts]);
    };
    const double all = sum_of(subject_.all(), &Access::traffic);
    const double wasted = suspect.kind == Fault::atomic_contention
                              ? count_of(suspect.accesses, kLanes)
                              : sum_of(suspect.accesses, waste);
    return all > 0 && all >= kWorthwhile * (all - wasted);
  }

  // The costliest line stands for the suspect. Another gets a cause of its own if it is worth
  // fixing alone, but no part of local memory or of a reused tile can be.
  void add_lines(const Suspect& suspect, const Fixed& after, double saving_ns) {
    constexpr std::size_t kMostLines = 4;
    std::vector<Accesses> lines = by_line(suspect.accesses);
    const bool divides = suspect.kind == Fault::uncoalesced || suspect.kind == Fault::bank_conflict;
    std::vector<Cause> found;
    for (std::size_t i = 0;
         lines.size() > 1 && i < std::min(lines.size(), kMostLines) && lab_.has_time(); ++i) {
      const auto alone = fix({suspect.name + " at " + place_text(lines[i][0]->place), suspect.kind,
                              lines[i], suspect.alteration},
                             fixed_);
      if (alone) found.push_back({suspect.kind, lines[i], fixed_.ns - alone->ns, alone->name});
    }
    std::ranges::stable_sort(found, std::greater(), &Cause::saving_ns);
    const bool stands_out =
        !found.empty() && is_worthwhile(fixed_.ns, fixed_.ns - *found[0].saving_ns);
    Accesses accesses = stands_out ? found[0].accesses : lines[0];
    for (const Access* access : divides ? Accesses{} : suspect.accesses) {
      if (std::ranges::count(accesses, access) == 0) accesses.push_back(access);
    }
    causes_.push_back({suspect.kind, std::move(accesses), saving_ns, after.name});
    for (std::size_t i = 1; divides && i < found.size(); ++i) {
      if (is_worthwhile(fixed_.ns, fixed_.ns - *found[i].saving_ns))
        further_lines_.push_back(found[i]);
    }
  }

  // A rewrite must be worth it even if it only comes near the attainable time.
  [[nodiscard]] bool has_room_for_rewrite() const {
    return is_worthwhile(fixed_.ns, (1 + kSameTime) * subject_.attainable_ns);
  }

  // These are rivals for the same time, so each is held against the kernel without its waste.
  void price_avoidable(const Accesses& others) {
    double best_ns = price_little_work(awaited_accesses(subject_, others));
    for (const Suspect& suspect : repeated_accesses(subject_, others)) {
      note_suspect(suspect);
      const std::optional<Fixed> alone = fix(suspect, fixed_);
      if (!alone || !is_worthwhile(fixed_.ns, alone->ns)) continue;
      const Fixed after = std::ranges::min(
          *alone, fix(with_tile_fills(subject_, suspect), fixed_).value_or(*alone), {}, &Fixed::ns);
      add_lines(suspect, after, fixed_.ns - after.ns);
      best_ns = std::min(best_ns, after.ns);
    }
    fixed_.ns = best_ns;
  }

  // Starting them takes longer than moving the bytes, and half of the time.
  [[nodiscard]] bool has_too_many_blocks() const {
    return empty_ns_ && subject_.attainable_ns > 0 &&
           subject_.blocks() >= kWidening * subject_.wave() && 2 * *empty_ns_ >= fixed_.ns &&
           *empty_ns_ >= subject_.attainable_ns;
  }

  // More work for each thread cures both too many blocks and waiting, so they have one price.
  // Returns the time that is left.
  double price_little_work(const std::optional<Suspect>& awaited) {
    const double starting_ns = has_too_many_blocks() ? *empty_ns_ : 0;
    if (is_small() || (starting_ns == 0 && !awaited)) return fixed_.ns;
    const std::optional<Fixed> unwaited = awaited ? fix(*awaited, fixed_) : std::nullopt;
    const double for_memory_ns = unwaited ? fixed_.ns - unwaited->ns : 0;
    // Other faults would make it wait too, and be priced twice.
    const std::optional<double> waiting_ns =
        causes_.empty() && unpriced_.empty() ? time_spent_waiting(subject_, lab_) : std::nullopt;

    const double gain = 1 - share_after_widening(subject_);
    const double ns = bounded(
        fixed_.ns - std::max(gain * starting_ns, waiting_ns ? gain * *waiting_ns : for_memory_ns));
    warps_wait_ = fixed_.ns - ns > kSameTime * fixed_.ns;
    // Loads that steer the kernel stay on, and are blamed only if it waits for most of its time.
    const bool waits_for_memory = unwaited ? for_memory_ns > kSameTime * fixed_.ns
                                           : waiting_ns > fixed_.ns / 2 && !accesses_cost_nothing();
    const bool blames_loads = awaited && waits_for_memory;
    if (!is_worthwhile(fixed_.ns, ns) || (starting_ns == 0 && !blames_loads)) return fixed_.ns;

    if (starting_ns > 0)
      causes_.push_back({Fault::too_many_blocks, {}, fixed_.ns - ns, kEmptyBlocks});
    if (blames_loads)
      add_lines(*awaited, unwaited.value_or(Fixed{kLowerOccupancy}), fixed_.ns - ns);
    return ns;
  }

  // That empty blocks are faster shows that the alterations took effect.
  [[nodiscard]] bool accesses_cost_nothing() const {
    return without_memory_ns_ && empty_ns_ && is_worthwhile(subject_.time_ns, *empty_ns_) &&
           std::abs(*without_memory_ns_ / subject_.time_ns - 1) <= kSameTime;
  }

  [[nodiscard]] bool is_small() const { return 2 * subject_.blocks() <= subject_.sm_count; }

  // No experiment can give a kernel more blocks, so this is an estimate. It comes first only if it
  // saves the most even after the measured causes are fixed.
  void price_small_launch() {
    const auto on_all_sms = [&](double ns) {
      const double start_ns = empty_ns_.value_or(0);
      return bounded(start_ns + (ns - start_ns) * subject_.blocks() / subject_.sm_count);
    };
    const double ns = on_all_sms(fixed_.ns);
    if (subject_.attainable_ns == 0 || !is_worthwhile(fixed_.ns, ns)) return;
    const bool leads = std::ranges::all_of(
        causes_, [&](const Cause& other) { return other.saving_ns < fixed_.ns - ns; });
    Cause& added = causes_.emplace_back(Cause{Fault::small_launch});
    if (subject_.is_replayed)
      added.saving_ns = leads ? subject_.time_ns - on_all_sms(subject_.time_ns) : fixed_.ns - ns;
    fixed_.ns = ns;
  }

  void price_last_wave() {
    const double waves = subject_.blocks() / subject_.wave();
    if (waves < 1 || std::ceil(waves) < kWorthwhile * waves) return;
    const double ns = bounded(fixed_.ns * share_without_last_wave(subject_, lab_).value_or(1));
    if (!is_worthwhile(fixed_.ns, ns)) return;
    causes_.push_back({Fault::partial_wave, {}, fixed_.ns - ns, kWholeWaves});
    fixed_.ns = ns;
  }

  // What the busiest lines cost, whether or not anything is wrong with them.
  void time_lines() {
    const std::size_t most_lines = subject_.is_counted ? 4 : 16;
    const std::vector<Accesses> lines = by_line(subject_.all());
    if (!least_ns_ || !is_worthwhile(subject_.time_ns, *least_ns_)) return;
    for (std::size_t i = 0; i < std::min(lines.size(), most_lines) && lab_.has_time(); ++i) {
      lab_.time_with(
          kWithoutLine + line_name(*lines[i][0]),
          changes_for({.accesses = lines[i], .alteration = sass::Alteration::no_instruction}));
    }
  }

  // A counted fault without a price comes before what is merely avoidable, and every kind of cause
  // before the second line of any.
  Causes conclude(std::size_t wastes) {
    Causes found;
    if (subject_.is_replayed && unpriced_.empty() && !causes_.empty())
      found.predicted_ns = fixed_.ns;
    const auto rest = causes_.begin() + static_cast<std::ptrdiff_t>(wastes);
    if (!unpriced_.empty()) std::stable_sort(rest, causes_.end(), saves_more);
    causes_.insert(rest, unpriced_.begin(), unpriced_.end());
    if (unpriced_.empty()) std::ranges::stable_sort(causes_, saves_more);
    causes_.insert(causes_.end(), further_lines_.begin(), further_lines_.end());
    causes_.resize(std::min(causes_.size(), kMostCauses));
    if (unpriced_.empty()) std::ranges::stable_sort(causes_, saves_more);
    found.all = std::move(causes_);
    found.warps_wait = warps_wait_ && accesses_cost_nothing();
    found.memory_is_no_limit =
        has_room_for_rewrite() && !warps_wait_ && !has_global_suspect_ && accesses_cost_nothing();
    return found;
  }

  static bool saves_more(const Cause& a, const Cause& b) { return a.saving_ns > b.saving_ns; }

  const Subject& subject_;
  Lab& lab_;
  Fixed fixed_;
  std::optional<double> least_ns_;  // without all the accesses that can be switched off
  std::optional<double> without_memory_ns_;
  std::optional<double> empty_ns_;
  bool warps_wait_ = false;
  bool has_global_suspect_ = false;
  std::vector<Cause> causes_;
  std::vector<Cause> unpriced_;  // counted faults that no experiment could price
  std::vector<Cause> further_lines_;
};

}  // namespace

Causes find_causes(const Subject& subject, Lab& lab) { return Inquiry(subject, lab).run(); }

}  // namespace warpgauge::profile
