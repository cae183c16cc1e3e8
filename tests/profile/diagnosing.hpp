// Diagnoses kernels whose code, counts and times under each experiment are written by hand.
#pragma once

#include <functional>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "profile/diagnose/diagnose.hpp"
#include "support/process.hpp"

namespace warpgauge::profile {

// Of each request. There is one for each warp and pass.
struct Pattern {
  std::uint64_t bytes = 4;
  std::optional<std::uint64_t> stride = 4;
  std::optional<std::uint64_t> reach = 31 * stride.value_or(0);
  Count traffic = 4;  // sectors or wavefronts
  Count ideal = 4;
  Count passes = 1;
  double new_share = 1;  // of its words
};

inline constexpr Pattern kVector{.bytes = 16, .stride = 16, .traffic = 16, .ideal = 16};
inline constexpr Pattern kColumn{.stride = 16384, .traffic = 32};
inline constexpr Pattern kInBanks{.traffic = 1, .ideal = 1};
inline constexpr Pattern kInOneBank{.stride = 128, .traffic = 32, .ideal = 1};

class Diagnosing : public testing::Test, public Lab {
 protected:
  using Lines = std::set<int>;

  static const Costs& costs() {
    static const Costs kCosts =
        Costs::from(read_result(WARPGAUGE_SOURCE_FOLDER "/results/h100.json"));
    return kCosts;
  }

  // Each instruction is on a line of its own, and the first is line 1.
  void add(const std::string& instruction) {
    listing_ += fmt::format("//## File \"{}\", line {}\n/*{:04x}*/ {} ;\n", file, lines_ + 1,
                            16 * lines_, instruction);
    ++lines_;
  }

  void add(const std::string& instruction, Space space, Op op, const Pattern& pattern) {
    const Count requests =
        pattern.passes * timing.shape.blocks() * timing.shape.threads() / kWarpSize;
    SiteSlot site{.key = static_cast<Count>(16 * lines_ + 1 + kOps * static_cast<int>(space) +
                                            static_cast<int>(op)),
                  .stride = pattern.stride ? *pattern.stride + 1 : 0,
                  .reach = pattern.reach > 0 ? *pattern.reach + 1 : 0,
                  .access_bytes = pattern.bytes};
    site.counts[kRequests] = site.counts[kAtUsualStride] = site.counts[kAtUsualReach] = requests;
    site.counts[kLanes] = requests * kWarpSize;
    site.counts[space == Space::shared ? kWavefronts : kSectors] = requests * pattern.traffic;
    site.counts[space == Space::shared ? kIdealWavefronts : kIdealSectors] =
        requests * pattern.ideal;
    if (space == Space::global) {
      site.counts[kNewWords] =
          static_cast<Count>(pattern.new_share * static_cast<double>(requests * 8 * pattern.bytes));
    }
    trace.sites.push_back(site);
    add(instruction);
  }

  void load(const Pattern& pattern) {
    add("LDG.E R0, desc[UR4][R2.64]", Space::global, Op::load, pattern);
  }
  void store(const Pattern& pattern) {
    add("STG.E desc[UR4][R4.64], R0", Space::global, Op::store, pattern);
  }

  // `microseconds` is the time with the accesses of those lines altered.
  const Kernel& run(const std::function<double(const Lines&)>& microseconds) {
    microseconds_ = microseconds;
    std::istringstream text(
        fmt::format("code for sm_90\nFunction : k\n{}/*{:04x}*/ EXIT ;\n", listing_, 16 * lines_));
    code_.emplace(sass::parse_sass(text).at(0), facts, true);
    timing.kernel.time_ns = 1000 * microseconds({});
    diagnose(timing,
             {.trace = is_counted ? &trace : nullptr,
              .code = &*code_,
              .costs = &costs(),
              .replay_ns = timing.kernel.time_ns,
              .from_nvidia = from_nvidia,
              .gpu = &costs().device},
             *this);
    return timing.kernel;
  }
  const Kernel& run_saving(double microseconds, const std::map<int, double>& savings) {
    return run([=](const Lines& off) {
      double left = microseconds;
      for (const auto& [line, saving] : savings) left -= off.contains(line) ? saving : 0;
      return left;
    });
  }

  // "kind:line"
  [[nodiscard]] test::Strings found() const {
    test::Strings all;
    for (const Diagnosis& each : timing.kernel.diagnoses.value()) {
      all.push_back(fmt::format("{}:{}", to_string(each.kind), each.place.line.value_or(0)));
    }
    return all;
  }
  [[nodiscard]] const Diagnosis& first() const { return timing.kernel.diagnoses.value().at(0); }
  void start_again() {
    listing_.clear();
    lines_ = 0;
    trace.sites.clear();
  }

 public:
  std::optional<Timed> time_with(const std::string& /*name*/, const Changes& changes) override {
    std::set<std::uint64_t> wanted;
    for (const auto& [address, alteration] : changes) wanted.insert(address);
    Timed timed{0, code_->flow().switch_off(wanted).accesses};
    Lines off;
    for (const std::uint64_t address : timed.changed)
      off.insert(static_cast<int>(address / 16 + 1));
    timed.ns = 1000 * microseconds_(off);
    ++experiments;
    return off.empty() ? std::nullopt : std::optional(timed);
  }
  std::optional<double> time_empty() override { return empty_ns; }
  std::optional<double> time_in_grid(const std::array<int, 3>& grid) override {
    cut_grid = grid;
    return whole_waves_ns;
  }
  std::optional<double> time_at_occupancy(const std::string& /*name*/, int blocks_per_sm) override {
    if (blocks_per_sm == timing.blocks_per_sm) return least_l1_ns.value_or(timing.kernel.time_ns);
    fewer_blocks = blocks_per_sm;
    return half_occupancy_ns;
  }
  [[nodiscard]] bool has_time() const override { return true; }

 protected:
  // A word for each thread is 64 MiB.
  Timing timing{.shape = {"k", {65536, 1, 1}, {256, 1, 1}}, .blocks_per_sm = 8};
  Trace trace{.code_bytes = 4096};
  sass::ElfFunction facts;
  std::string file = "k.cu";
  bool is_counted = true;
  bool from_nvidia = false;
  double empty_ns = 2000;
  std::optional<double> whole_waves_ns;
  std::array<int, 3> cut_grid{};
  std::optional<double> least_l1_ns;
  std::optional<double> half_occupancy_ns;
  int fewer_blocks = 0;
  int experiments = 0;

 private:
  std::string listing_;
  int lines_ = 0;
  std::optional<KernelCode> code_;
  std::function<double(const Lines&)> microseconds_;
};

}  // namespace warpgauge::profile
