#include "profile/diagnose/suspects.hpp"

#include <algorithm>

namespace warpgauge::profile {
namespace {

// A load that is shifted by one word takes a quarter more sectors, and loses next to nothing.
constexpr double kClearlyMore = 1.5;
// The bytes of four lanes, or of four neighbouring instructions, are what one wider access or one
// tile in registers could serve.
constexpr double kManyTimes = 4;

bool is_uncoalesced(const Access& access) {
  const double ideal_lines =
      std::max(access[kRequests], access[kIdealSectors] * kSectorBytes / kLineBytes);
  return access[kRequests] > 0 && (access[kSectors] >= kClearlyMore * access[kIdealSectors] ||
                                   access[kLines] >= kManyTimes * ideal_lines);
}

bool has_conflicts(const Access& access) {
  return access[kRequests] > 0 && access[kWavefronts] >= kClearlyMore * access[kIdealWavefronts];
}

// Removes them from `from`.
Accesses take(Accesses& from, auto holds) {
  const auto taken =
      std::ranges::stable_partition(from, [&](const Access* each) { return !holds(*each); });
  Accesses chosen(taken.begin(), taken.end());
  from.erase(taken.begin(), taken.end());
  return chosen;
}

// The first instruction to touch a word is the one that counts it, even if another uses its other
// half. So this takes whole lines, and only if the kernel as a whole repeats itself.
Accesses take_repeated_lines(Accesses& from, const Subject& subject, Op op, double least_repeats) {
  const auto is_alike = [&](const Access& a) { return a.is_in(Space::global) && a.op == op; };
  const double of_kernel = repeats_of(subject.where(is_alike));
  if (of_kernel < (op == Op::load ? kClearlyMore : kManyTimes)) return {};
  std::set<const Access*> repeated;
  for (const Accesses& line : by_line(from)) {
    const double repeats = count_of(line, kNewWords) > 0 ? repeats_of(line) : of_kernel;
    if (is_alike(*line[0]) && repeats >= least_repeats) repeated.insert(line.begin(), line.end());
  }
  return take(from, [&](const Access& access) { return repeated.contains(&access); });
}

// A sum that is kept in global memory. Its loads go with its stores, and coalescing them would be
// the wrong fix.
Accesses take_running_sums(Accesses& from, const Subject& subject) {
  Accesses stores = take_repeated_lines(from, subject, Op::store, kManyTimes);
  const auto is_loaded_back = [&](const Access& load) {
    return load.is_in(Space::global) && load.op == Op::load &&
           std::ranges::any_of(stores, [&](const Access* store) {
             return store->place.line == load.place.line && (*store)[kSectors] == load[kSectors];
           });
  };
  const Accesses loads = take(from, is_loaded_back);
  stores.insert(stores.end(), loads.begin(), loads.end());
  return stores;
}

Accesses take_contended_atomics(Accesses& from, const Subject& subject) {
  const auto is_atomic = [](const Access& a) {
    return a.is_in(Space::global) && a.op == Op::atomic;
  };
  const Accesses atomics = subject.where(is_atomic);
  const double updated_bytes =
      sum_of(atomics, [](const Access& a) { return a[kLanes] * static_cast<double>(a.bytes); });
  return updated_bytes >= kManyTimes * kWordBytes * count_of(atomics, kNewWords)
             ? take(from, is_atomic)
             : Accesses{};
}

// By Little's law, a memory is kept busy by as many bytes in flight as it delivers in its latency.
// That latency about doubles under load.
bool waits_for_loads(const Subject& subject, const Accesses& loads) {
  if (subject.attainable_ns == 0) return false;
  const double bytes_per_ns =
      (subject.bytes_read() + subject.bytes_written()) / subject.attainable_ns;
  const double in_flight = bytes_in_flight(subject, loads) * subject.resident_warps();
  return in_flight > 0 && in_flight < 2 * subject.latency_ns * bytes_per_ns;
}

// How often each byte that is stored to shared memory is loaded.
double shared_repeats(const Subject& subject) {
  const auto bytes_of = [&](Op op) {
    return sum_of(
        subject.where([&](const Access& a) { return a.is_in(Space::shared) && a.op == op; }),
        [](const Access& a) { return a[kLanes] * static_cast<double>(a.bytes); });
  };
  return bytes_of(Op::load) / std::max(bytes_of(Op::store), 1.0);
}

std::vector<Suspect> without_empty(std::vector<Suspect> suspects) {
  std::erase_if(suspects, [](const Suspect& suspect) { return suspect.accesses.empty(); });
  return suspects;
}

}  // namespace

double repeats_of(const Accesses& accesses) {
  return sum_of(accesses, &Access::requested_bytes) /
         (kWordBytes * std::max(count_of(accesses, kNewWords), 1.0));
}

double share_left(const Suspect& suspect) {
  const Accesses& accesses = suspect.accesses;
  if (suspect.kind == Fault::uncoalesced) {
    const double share = count_of(accesses, kIdealSectors) / count_of(accesses, kSectors);
    return share * kClearlyMore <= 1 ? share : 1 / kManyTimes;
  }
  if (suspect.kind != Fault::no_reuse) return 0;
  // Registers hold only a small tile.
  if (accesses.front()->space == Space::shared) return 1 / kManyTimes;
  return 1 / std::max(repeats_of(accesses), 1.0);
}

Suspect with_tile_fills(const Subject& subject, Suspect suspect) {
  const auto is_load = [](const Access& a) { return a.is_in(Space::global) && a.op == Op::load; };
  const auto fills = [&](const Access& a) {
    return is_load(a) || (a.is_in(Space::shared) && a.op == Op::store);
  };
  if (suspect.accesses.front()->space == Space::shared &&
      repeats_of(subject.where(is_load)) >= kManyTimes) {
    suspect.name += " or tile fills";
    std::ranges::copy(subject.where(fills), std::back_inserter(suspect.accesses));
  }
  return suspect;
}

double bytes_in_flight(const Subject& subject, const Accesses& loads) {
  if (subject.code == nullptr) return 0;
  std::map<std::uint64_t, const Access*> by_address;
  for (const Access* load : loads) {
    // cp.async and bulk copies go on in the background, and the code does not say for how long.
    const std::string opcode = load->place.instruction.value_or("");
    if (opcode.starts_with("LDGSTS") || opcode.starts_with("UBLK")) return 0;
    if (load->op == Op::load && load->place.address) by_address[*load->place.address] = load;
  }
  double bytes = 0;
  double waits = 0;
  for (const std::vector<std::uint64_t>& group : subject.code->flow().loads_in_flight()) {
    double most_requests = 0;
    for (const std::uint64_t address : group) {
      const auto load = by_address.find(address);
      if (load == by_address.end()) continue;
      bytes += load->second->requested_bytes();
      most_requests = std::max(most_requests, (*load->second)[kRequests]);
    }
    waits += most_requests;
  }
  return waits == 0 ? 0 : bytes / waits;
}

std::vector<Suspect> wasteful_accesses(const Subject& subject) {
  using sass::Alteration;
  Accesses left = subject.all();
  return without_empty(
      {{"indexed constants", Fault::divergent_constant,
        take(left, [](const Access& a) { return a.is_constant; }), Alteration::one_address},
       {"local memory", Fault::local_memory,
        take(left, [](const Access& a) { return a.space == Space::local; })},
       {"atomics", Fault::atomic_contention, take_contended_atomics(left, subject)},
       {"running sums", Fault::no_reuse, take_running_sums(left, subject)},
       {"uncoalesced accesses", Fault::uncoalesced,
        take(left, [](const Access& a) { return a.space == Space::global && is_uncoalesced(a); })},
       {"bank conflicts", Fault::bank_conflict,
        take(left, [](const Access& a) { return a.space == Space::shared && has_conflicts(a); }),
        Alteration::one_address}});
}

std::vector<Suspect> repeated_accesses(const Subject& subject, const Accesses& others) {
  if (!subject.is_counted) return {};
  Accesses left = others;
  const bool rereads_shared = shared_repeats(subject) >= kManyTimes;
  const Accesses from_shared = take(left, [&](const Access& a) {
    return rereads_shared && a.is_in(Space::shared) && a.op == Op::load;
  });
  // A second pass over a block's data can be saved only if the data fits on the chip.
  const bool fits = 2 * subject.bytes_read() <=
                    subject.blocks() * static_cast<double>(subject.shared_bytes_per_sm);
  const Accesses reread = take_repeated_lines(left, subject, Op::load, fits ? 2 : kManyTimes);
  using sass::Alteration;
  return without_empty(
      {{"repeated loads", Fault::no_reuse, reread, Alteration::no_instruction},
       {"shared loads", Fault::no_reuse, from_shared, Alteration::no_instruction}});
}

std::optional<Suspect> awaited_accesses(const Subject& subject, const Accesses& others) {
  Accesses left = others;
  take_repeated_lines(left, subject, Op::load, kManyTimes);  // caches serve these
  const Accesses streams =
      take(left, [](const Access& a) { return a.is_in(Space::global) && a.op != Op::atomic; });
  if (!waits_for_loads(subject, streams)) return {};
  return Suspect{"waiting", Fault::too_few_bytes_in_flight, streams};
}

}  // namespace warpgauge::profile
