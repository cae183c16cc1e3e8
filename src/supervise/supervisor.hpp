// Measures in a child process, so that an interrupt or a fault loses no finished case.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "supervise/interrupts.hpp"
#include "supervise/journal.hpp"

namespace warpgauge::supervise {

struct Job {
  std::size_t cases = 0;
  // Runs in the child, from case number `first` on. If it returns early or dies, a fresh process
  // carries on with the next case. An exception that escapes it ends the run.
  std::function<void(std::size_t first, const Journal&)> measure;
  std::function<void(std::size_t finished, const std::string& name)> on_begin;
  // This program's own command line. If it is given, the child starts the program anew, and
  // measures when that reaches supervise(): compute-sanitizer does not follow a mere fork, and
  // would report a clean run without having seen a kernel.
  std::vector<std::string> command_line;
};

struct Outcome {
  Result result;
  int signal = 0;                      // that interrupted the run
  std::optional<std::string> gave_up;  // why the rest could not be measured
  std::set<std::string> notices;
};

Outcome supervise(const Job& job, Interrupts& interrupts);

}  // namespace warpgauge::supervise
