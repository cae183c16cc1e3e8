// Measures in a child process, so that an interrupt or a fault loses no finished case.
// The supervisor itself must never have called CUDA: its state does not survive a fork.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "supervise/interrupts.hpp"
#include "supervise/journal.hpp"

namespace warpgauge::supervise {

struct Job {
  std::size_t cases = 0;
  // Runs in the child, from case number `first` on. If it returns early or dies, a fresh process
  // carries on with the next case. An exception that escapes it ends the run.
  std::function<void(std::size_t first, const Journal&)> measure;
  std::function<void(std::size_t finished, const std::string& name)> on_begin;
};

struct Outcome {
  Result result;
  int signal = 0;                      // that interrupted the run
  std::optional<std::string> gave_up;  // why the rest could not be measured
};

Outcome supervise(const Job& job, Interrupts& interrupts);

}  // namespace warpgauge::supervise
