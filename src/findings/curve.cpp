#include "findings/curve.hpp"

#include <algorithm>
#include <cmath>

#include "findings/phrases.hpp"

namespace warpgauge::findings {
namespace {

// Latencies this close are those of one level.
bool same_level(double a, double b) { return std::abs(std::log(a / b)) < 0.15; }

// Runs of three or more points that stay within 4% of their first, over a fifth more footprint.
std::vector<Plateau> plateaus_of(const Curve& curve) {
  std::vector<Plateau> found;
  for (auto first = curve.begin(); first != curve.end();) {
    const auto end = std::find_if(first, curve.end(), [&](const CurvePoint& point) {
      return std::abs(point.cycles / first->cycles - 1) > 0.04;
    });
    const Plateau run{first[(end - first) / 2].cycles, first->bytes, end[-1].bytes};
    if (end - first < 3 || run.last_bytes < 1.2 * run.first_bytes) {
      ++first;
      continue;
    }
    if (!found.empty() && same_level(found.back().cycles, run.cycles)) {
      found.back().last_bytes = run.last_bytes;
    } else if (found.empty() || run.cycles > found.back().cycles) {
      found.push_back(run);
    }
    first = end;
  }
  return found;
}

}  // namespace

Curve latency_curve(Evidence& evidence, const std::string& before, std::size_t fewest) {
  Curve curve;
  for (const Step& step : evidence.series(before, "", fewest)) {
    curve.push_back({1024.0 * step.number, evidence.cycles(step.name).value});
  }
  return curve;
}

std::optional<double> knee(const Curve& curve, const Plateau& hits, double miss_cycles) {
  const double mark = hits.cycles + (miss_cycles - hits.cycles) / 4;
  const auto after = std::ranges::find_if(curve, [&](const CurvePoint& point) {
    return point.bytes > hits.last_bytes && point.cycles > mark;
  });
  if (after == curve.end() || after == curve.begin()) return {};
  const CurvePoint& before = after[-1];
  constexpr double kWidestGap = 1.51;  // so that a knee is not placed among cases that are missing
  if (before.cycles > mark || after->bytes > kWidestGap * before.bytes) return {};
  const double bytes = std::lerp(before.bytes, after->bytes,
                                 (mark - before.cycles) / (after->cycles - before.cycles));
  return 1024 * std::round(bytes / 1024);
}

Levels::Levels(Evidence& evidence)
    : curve_(latency_curve(evidence, "curve/op:latency/kib:", 12)),
      plateaus_(plateaus_of(curve_)),
      l1_cycles_(evidence.cycles("latency/level:l1").value),
      dram_cycles_(evidence.cycles("latency/level:dram").value) {}

FoundCache Levels::cache(std::size_t index) const {
  if (index + 1 >= plateaus_.size() || !same_level(plateaus_.front().cycles, l1_cycles_)) {
    throw Unclear("latency does not rise from L1's in clear steps as the footprint grows");
  }
  const Plateau& hits = plateaus_[index];
  const auto bytes = knee(curve_, hits, plateaus_[index + 1].cycles);
  if (!bytes) throw Unclear("too few footprints were measured beyond " + size(hits.last_bytes));
  return {hits, *bytes};
}

FoundCache Levels::l1() const { return cache(0); }
FoundCache Levels::near_l2() const { return cache(1); }

FoundCache Levels::whole_l2() const {
  const FoundCache near = near_l2();
  if (!same_level(plateaus_.back().cycles, dram_cycles_)) {
    throw Unclear("latency has not levelled off at DRAM's by " + size(curve_.back().bytes));
  }
  return l2_is_split() ? cache(plateaus_.size() - 2) : near;
}

}  // namespace warpgauge::findings
