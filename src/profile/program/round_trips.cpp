// A write is followed through the later launches until all of it has been overwritten. It counts
// only if nothing but the next few can have read it. A launch that was not counted may read
// whatever it points into, and one whose arguments are not known, such as a branching graph,
// anything.
#include "profile/program/round_trips.hpp"

#include <numeric>
#include <set>
#include <span>
#include <tuple>

#include "base/statistics.hpp"

namespace warpgauge::profile {
namespace {

struct Touch {
  std::uint64_t pointer = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t bytes = 0;

  [[nodiscard]] bool is_dense() const { return 10 * bytes >= 9 * (end - start); }
};

struct Touches {
  bool is_known = true;
  bool begins_step = false;
  double most_bytes = 0;  // that DRAM delivers in its time
  std::vector<Touch> reads;
  std::vector<Touch> writes;
  std::vector<std::uint64_t> others;  // pointers whose use was not counted
};

// A launch, copy or memset, with its pointers; it has none if they are not known.
struct Call {
  const Event* event;
  std::span<const Pointer> pointers;

  // Its line, and its place in a graph.
  [[nodiscard]] std::tuple<std::uint32_t, std::uint32_t, std::size_t> origin() const {
    return {event->shape, event->stack, pointers.empty() ? 0 : pointers.front().node};
  }
};

std::vector<Call> calls_of(const Steps& steps, const ProcessTimes& process) {
  const Timeline& timeline = process.timeline;
  std::map<std::pair<std::uint32_t, std::size_t>, int> earlier;  // in a graph, by call and kind
  std::vector<Call> calls;
  for (const Work& work : steps.work) {
    const Event& event = work.event;
    const auto pointers_at = [&](std::size_t node) {
      return std::ranges::equal_range(timeline.pointers, std::pair(event.call, node), {},
                                      &Pointer::launch);
    };
    Call& call = calls.emplace_back(Call{&event, pointers_at(0)});
    const bool may_lack_start = !timeline.is_whole && event.call == timeline.events.front().call;
    if (!call.pointers.empty() || may_lack_start) continue;
    const bool is_kernel = event.activity == Activity::kernel;
    if (!is_kernel && event.activity != Activity::fill) continue;
    const std::size_t kind = is_kernel ? hash_of(process.shapes[event.shape].shape) : event.bytes;
    call.pointers = pointers_at(node_key(kind, earlier[{event.call, kind}]++));
  }
  return calls;
}

// The same kernel and shape can do other work at another line, and then takes another time. The
// median for each origin is not misled by a launch that was only held up.
class Footprints {
 public:
  Footprints(const std::vector<Call>& calls, const ShapeIndex& shapes) : shapes_(shapes) {
    for (const Call& call : calls) {
      if (call.event->activity == Activity::kernel)
        times_[call.origin()].push_back(call.event->ns());
    }
    for (auto& [origin, times] : times_) times = {median_of(times)};
  }

  // Empty unless a launch like this one was counted.
  [[nodiscard]] std::span<const ArgumentUse> of(const Call& call) const {
    constexpr double kOtherWork = 1.3;
    const Event& event = *call.event;
    const Timing* timing = shapes_.timing_of(event);
    if (timing == nullptr || timing->footprint.empty()) return {};
    const auto is_alike = [&](double ns) {
      return ns < kOtherWork * timing->counted_ns && timing->counted_ns < kOtherWork * ns;
    };
    if (!is_alike(event.ns()) && !is_alike(times_.at(call.origin()).front())) return {};
    return timing->footprint;
  }

 private:
  const ShapeIndex& shapes_;
  std::map<decltype(Call().origin()), std::vector<double>> times_;
};

// False if the launch's pointers do not fit.
bool add_footprint(Touches& touches, std::map<std::uint32_t, std::uint64_t>& pointers,
                   std::span<const ArgumentUse> footprint) {
  for (const ArgumentUse& use : footprint) {
    const std::uint64_t pointer = pointers[use.offsets.front()];
    const auto differs = [&](std::uint32_t offset) { return pointers[offset] != pointer; };
    if (pointer == 0 || std::ranges::any_of(use.offsets, differs)) return false;
    (use.writes ? touches.writes : touches.reads)
        .push_back({pointer, pointer + use.from, pointer + use.to, use.bytes});
  }
  for (const ArgumentUse& use : footprint) {
    for (const std::uint32_t offset : use.offsets) pointers.erase(offset);
  }
  return true;
}

Touches touches_of(const Call& call, const Footprints& footprints) {
  const Event& event = *call.event;
  if (event.activity == Activity::fill) {
    if (call.pointers.size() != 2) return {};  // the first only marks the call
    const std::uint64_t start = call.pointers.back().address;
    return {.writes = {{start, start, start + event.bytes, event.bytes}}};
  }
  if (!event.reads_gpu) return {};
  std::map<std::uint32_t, std::uint64_t> pointers;  // by their offsets
  if (std::ranges::count(call.pointers, 0U, &Pointer::address) == 0) return {.is_known = false};
  for (const Pointer& each : call.pointers) {
    if (each.address != 0) pointers[each.offset] = each.address;
  }
  Touches touches;
  if (!add_footprint(touches, pointers, footprints.of(call))) touches = {};
  for (const auto& [offset, address] : pointers) touches.others.push_back(address);
  if (event.activity != Activity::kernel && !touches.others.empty()) {
    const std::uint64_t source = touches.others.back();  // a copy's second argument
    touches.reads.push_back({.pointer = source, .start = source, .end = source + event.bytes});
  }
  return touches;
}

// What is left of a write.
class Live {
 public:
  explicit Live(const Touch& write) : parts_{{write.start, write.end}} {}

  [[nodiscard]] bool is_gone() const { return parts_.empty(); }
  [[nodiscard]] bool holds(std::uint64_t address) const {
    return bytes_in(address, address + 1) > 0;
  }

  [[nodiscard]] std::uint64_t bytes_in(std::uint64_t start, std::uint64_t end) const {
    std::uint64_t bytes = 0;
    for (const auto& [from, to] : parts_)
      bytes += std::clamp(end, from, to) - std::clamp(start, from, to);
    return bytes;
  }

  void overwrite(const Touch& write) {
    if (!write.is_dense()) return;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> left;
    for (const auto& [from, to] : parts_) {
      if (from < write.start) left.emplace_back(from, std::min(to, write.start));
      if (to > write.end) left.emplace_back(std::max(from, write.end), to);
    }
    parts_ = std::move(left);
  }

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> parts_;
};

// A write, and the reads that are all it is for.
struct HandOver {
  std::size_t writer = 0;
  const Touch* write = nullptr;
  std::vector<std::pair<std::size_t, const Touch*>> readers;
};

// False if the launch reads it, but not as the next step of the same computation.
bool add_reader(HandOver& over, const Live& live, std::size_t launch, const Touch& read,
                bool is_near) {
  // The counted launch may have had longer rows, and so reach a little into the next tensor.
  const std::uint64_t shared = live.bytes_in(read.start, read.end);
  if (!live.holds(read.pointer) && 100 * shared <= std::min(read.bytes, over.write->bytes))
    return true;
  over.readers.emplace_back(launch, &read);
  return is_near && read.is_dense() && 2 * shared >= over.write->bytes;
}

// A pool lends a freed block to the next tensor, however small.
bool is_reuse(const Touch& write, const Live& live, const Touches& launch) {
  constexpr double kFarLess = 10;
  const auto is_inside = [&](std::uint64_t pointer) {
    return pointer != write.pointer && live.holds(pointer);
  };
  return kFarLess * launch.most_bytes < static_cast<double>(write.bytes) &&
         std::ranges::none_of(launch.others, is_inside);
}

// False if anything else may read it.
bool follow(HandOver& over, const std::vector<Touches>& all, bool run_is_finished) {
  constexpr std::size_t kNextOnes = 6;
  Live live(*over.write);
  bool is_in_step = true;  // what the next step reads is the loop's state
  bool seems_reused = false;
  for (std::size_t i = over.writer + 1; i < all.size() && !live.is_gone(); ++i) {
    const Touches& launch = all[i];
    if (!launch.is_known) return false;
    is_in_step = is_in_step && !launch.begins_step;
    if (std::ranges::any_of(launch.others, [&](std::uint64_t each) { return live.holds(each); })) {
      if (is_in_step || !is_reuse(*over.write, live, launch)) return false;
      seems_reused = true;
    }
    const bool is_near = is_in_step && i <= over.writer + kNextOnes;
    for (const Touch& read : launch.reads) {
      if (!add_reader(over, live, i, read, is_near)) return false;
    }
    for (const Touch& write : launch.writes) live.overwrite(write);
  }
  return live.is_gone() || (run_is_finished && !seems_reused);
}

std::vector<HandOver> hand_overs_in(const Steps& steps, const std::vector<Touches>& all,
                                    std::uint64_t fewest_bytes, bool run_is_finished) {
  // A tensor that is read later in any step, as a result is after the last, has to exist in each.
  const auto identity = [&](const HandOver& over) {
    const Event& event = steps.work[over.writer].event;
    return std::tuple(event.shape, event.stack, over.write->start);
  };
  std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>> read_later;
  std::vector<HandOver> found;
  for (std::size_t i = std::ranges::find_if(steps.work, &Work::is_steady) - steps.work.begin();
       i < all.size(); ++i) {
    if (steps.work[i].event.activity != Activity::kernel) continue;
    for (const Touch& write : all[i].writes) {
      HandOver over{i, &write};
      if (write.bytes < fewest_bytes || !write.is_dense() || read_later.contains(identity(over)))
        continue;
      if (!follow(over, all, run_is_finished)) {
        read_later.insert(identity(over));
      } else if (!over.readers.empty() && steps.work[i].is_steady) {
        found.push_back(std::move(over));
      }
    }
  }
  std::erase_if(found, [&](const HandOver& over) { return read_later.contains(identity(over)); });
  return found;
}

// Several kernels may read the same input, which one kernel would read once.
std::uint64_t distinct_bytes(std::vector<Touch> touches) {
  std::ranges::sort(touches, {}, &Touch::start);
  std::uint64_t bytes = 0;
  std::uint64_t reached = 0;
  for (const Touch& touch : touches) {
    if (touch.end > reached)
      bytes += std::min(touch.bytes, touch.end - std::max(touch.start, reached));
    reached = std::max(reached, touch.end);
  }
  return bytes;
}

// Fusing saves the time of the bytes that no longer move, but none of any kernel's other work.
RoundTrip priced(const std::vector<const HandOver*>& chain, const Steps& steps,
                 const std::vector<Touches>& all, const Costs& costs) {
  RoundTrip trip;
  std::set<std::size_t> members;
  std::set<const Touch*> handed_on;
  for (const HandOver* over : chain) {
    trip.bytes += over->write->bytes;
    members.insert(over->writer);
    handed_on.insert(over->write);
    for (const auto& [reader, read] : over->readers) {
      members.insert(reader);
      handed_on.insert(read);
    }
  }
  const auto is_kept = [&](const Touch& touch) { return !handed_on.contains(&touch); };
  const auto time_for = [&](const Touches& touches) {
    return costs.attainable.nanoseconds(distinct_bytes(touches.reads),
                                        distinct_bytes(touches.writes));
  };
  Touches fused;
  for (const std::size_t i : members) {
    trip.launches.push_back(&steps.work[i]);
    trip.saving_ns += std::min(time_for(all[i]), steps.work[i].event.ns());
    std::ranges::copy_if(all[i].reads, std::back_inserter(fused.reads), is_kept);
    std::ranges::copy_if(all[i].writes, std::back_inserter(fused.writes), is_kept);
  }
  trip.saving_ns -= time_for(fused);
  return trip;
}

// Hand-overs that share a launch make one chain.
std::map<std::size_t, std::vector<const HandOver*>> chains_of(const std::vector<HandOver>& overs,
                                                              std::size_t launches) {
  std::vector<std::size_t> leaders(launches);
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::size_t i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  for (const HandOver& over : overs) {
    for (const auto& [reader, read] : over.readers)
      leaders[leader_of(reader)] = leader_of(over.writer);
  }
  std::map<std::size_t, std::vector<const HandOver*>> chains;
  for (const HandOver& over : overs) chains[leader_of(over.writer)].push_back(&over);
  return chains;
}

}  // namespace

std::vector<RoundTrip> find_round_trips(const Steps& steps, const ProcessTimes& process,
                                        const ShapeIndex& shapes, const Costs& costs) {
  const std::vector<Call> calls = calls_of(steps, process);
  const Footprints footprints(calls, shapes);
  std::vector<Touches> all;
  all.reserve(steps.work.size());
  for (const Work& work : steps.work) {
    all.push_back(touches_of(calls[all.size()], footprints));
    all.back().begins_step = work.begins_step;
    all.back().most_bytes = work.event.ns() * 1e-9 * costs.device.peak_dram_bytes_per_second;
  }
  const std::vector<HandOver> overs =
      hand_overs_in(steps, all, fewest_bytes_of_round_trip(costs.device), process.finished);
  std::vector<RoundTrip> trips;
  for (const auto& [leader, chain] : chains_of(overs, all.size())) {
    if (RoundTrip trip = priced(chain, steps, all, costs); trip.saving_ns > 0)
      trips.push_back(std::move(trip));
  }
  return trips;
}

}  // namespace warpgauge::profile
