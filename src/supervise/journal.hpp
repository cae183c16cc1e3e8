// How the measuring process tells its supervisor what it has done: a line per event.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "warpgauge/result.hpp"

namespace warpgauge::supervise {

class Journal {
 public:
  explicit Journal(int descriptor) : descriptor_(descriptor) {}

  // Everything about the run but its cases.
  void describe(const Result& header) const;
  // If the process dies before finish(), this case is to blame.
  void begin(const CaseRecord& record) const;
  void finish(const CaseRecord& record) const;
  // Something for the user to know; it is said once, however many processes repeat it.
  void notice(const std::string& message) const;
  // Nothing can be measured, for this reason.
  void give_up(const std::string& reason) const;

 private:
  void append(char kind, const Result& result) const;

  int descriptor_;
};

// What the journals of a run's processes have said so far.
struct Replay {
  Result result;
  bool described = false;
  std::set<std::string> notices;
  std::optional<CaseRecord> unfinished;
  std::optional<std::string> gave_up;

  void apply(std::string_view line);
};

}  // namespace warpgauge::supervise
