// A launch's memory accesses, with their counts and their places in the source.
#pragma once

#include <functional>
#include <vector>

#include "profile/diagnose/kernel_code.hpp"
#include "profile/replay/protocol.hpp"
#include "warpgauge/profile.hpp"

namespace warpgauge::profile {

inline constexpr std::uint64_t kWidestAccessBytes = 16;  // of one lane

// One kind of access by one instruction. trace_buffer.hpp describes the counts.
struct Access {
  Place place;
  Space space = Space::global;
  Op op = Op::load;
  bool is_constant = false;  // a load from constant memory, which nothing counts
  std::optional<LocalUse> local_use;
  std::uint64_t bytes = 0;              // of one lane, or of a bulk copy
  std::optional<std::uint64_t> stride;  // between the first two lanes, if most requests have one
  std::optional<std::uint64_t> reach;   // likewise, between the first lane and the last
  std::array<double, kCounters> counts{};

  [[nodiscard]] double operator[](Counter counter) const { return counts.at(counter); }
  [[nodiscard]] bool is_in(Space where) const { return !is_constant && space == where; }
  // The sectors or wavefronts that it takes.
  [[nodiscard]] double traffic() const { return (*this)[kSectors] + (*this)[kWavefronts]; }
  // What its requests ask for, with a word that several lanes of one want counted about once.
  [[nodiscard]] double requested_bytes() const;
  [[nodiscard]] Site site() const;
};

using Accesses = std::vector<const Access*>;

double sum_of(const Accesses& accesses, auto figure) {
  double sum = 0;
  for (const Access* access : accesses) sum += std::invoke(figure, *access);
  return sum;
}

double count_of(const Accesses& accesses, Counter counter);

// Those of one source line, space and direction go together; without lines, those of one opcode.
// The most traffic comes first, among the groups and in each.
std::vector<Accesses> by_line(Accesses accesses);

// In the order of the code. `scale` is the blocks launched for each that was counted. `code` is
// null where it could not be read.
std::vector<Access> counted_accesses(const Trace& trace, double scale, const KernelCode* code);

// Without counts: all of the code's, or only those in constant memory.
std::vector<Access> listed_accesses(const KernelCode& code, bool only_constant);

}  // namespace warpgauge::profile
