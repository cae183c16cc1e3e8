#include "supervise/supervisor.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpgauge::supervise {
namespace {

template <typename Return>
Return checked(Return value, const char* call) {
  if (value < 0) throw std::system_error(errno, std::generic_category(), call);
  return value;
}

[[noreturn]] void be_the_child(const Job& job, std::size_t first, int descriptor) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Whatever a kernel or a library prints must not end up among the results.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const Journal journal(descriptor);
  try {
    job.measure(first, journal);
  } catch (const std::exception& error) {
    journal.give_up(error.what());
  }
  std::exit(0);  // not _exit: profilers and sanitizers report at exit
}

// Holds a restarted child's journal descriptor and first case.
constexpr const char* kAssignment = "WARPGAUGE_ASSIGNMENT";

[[noreturn]] void restart_as_child(const Job& job, std::size_t first, int descriptor) noexcept {
  const std::string assignment = std::to_string(dup(descriptor)) + ' ' + std::to_string(first);
  setenv(kAssignment, assignment.c_str(), 1);
  std::vector<std::string> words = job.command_line;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  std::error_code unknown;
  execv(std::filesystem::read_symlink("/proc/self/exe", unknown).c_str(), argv.data());
  _exit(127);
}

// Replays the child's journal to its end. On an interrupt, kills the child and returns the signal.
int follow(pid_t child, int journal, const Job& job, Interrupts& interrupts, Replay& replay) {
  int signal = 0;
  std::string pending;
  for (std::array<char, 1 << 16> piece{};;) {
    std::array<pollfd, 2> sources{{{journal, POLLIN, 0}, {interrupts.descriptor(), POLLIN, 0}}};
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    if (const int taken = interrupts.take()) {
      signal = taken;
      kill(child, SIGKILL);
    }
    if (sources[0].revents == 0) continue;
    const ssize_t size = checked(read(journal, piece.data(), piece.size()), "read");
    if (size == 0) return signal;
    pending.append(piece.data(), size);
    for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos;) {
      replay.apply(std::string_view(pending).substr(0, end));
      pending.erase(0, end + 1);
      if (replay.unfinished) job.on_begin(replay.result.cases.size(), replay.unfinished->name);
    }
  }
}

std::string how_it_ended(int status) {
  return WIFSIGNALED(status)
             ? std::string("the measuring process died: ") + strsignal(WTERMSIG(status))
             : "the measuring process ended early, with exit code " +
                   std::to_string(WEXITSTATUS(status));
}

int run_child(const Job& job, Interrupts& interrupts, Replay& replay) {
  const std::size_t first = replay.result.cases.size();
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  std::fflush(nullptr);
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    close(ends[0]);
    if (job.command_line.empty()) be_the_child(job, first, ends[1]);
    restart_as_child(job, first, ends[1]);
  }
  close(ends[1]);
  const int signal = follow(child, ends[0], job, interrupts, replay);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);

  if (signal != 0 || replay.gave_up) return signal;
  if (replay.unfinished) {
    replay.unfinished->status = Status::failed;
    replay.unfinished->reason = how_it_ended(status);
    replay.result.cases.push_back(*std::exchange(replay.unfinished, std::nullopt));
  }
  if (replay.result.cases.size() == first) replay.gave_up = how_it_ended(status);
  return 0;
}

}  // namespace

Outcome supervise(const Job& job, Interrupts& interrupts) {
  if (const char* assignment = std::getenv(kAssignment)) {
    int descriptor = -1;
    std::size_t first = 0;
    std::istringstream(assignment) >> descriptor >> first;
    be_the_child(job, first, descriptor);
  }
  const auto start = std::chrono::steady_clock::now();
  Replay replay;
  int signal = 0;
  while (replay.result.cases.size() < job.cases && signal == 0 && !replay.gave_up) {
    signal = run_child(job, interrupts, replay);
  }
  replay.result.complete = replay.result.cases.size() == job.cases;
  replay.result.wall_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return {std::move(replay.result), signal, std::move(replay.gave_up), std::move(replay.notices)};
}

}  // namespace warpgauge::supervise
