#include "supervise/child.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpgauge::supervise {
namespace {

// Holds a restarted child's journal descriptor and its assignment.
constexpr const char* kAssignment = "WARPGAUGE_ASSIGNMENT";
// A process that waits inside a stuck driver outlives SIGKILL.
constexpr Seconds kTimeToDie{30};

template <typename Return>
Return checked(Return value, const char* call) {
  if (value < 0) throw std::system_error(errno, std::generic_category(), call);
  return value;
}

// NOLINTNEXTLINE(bugprone-exception-escape): better to abort than to unwind into the parent's code
[[noreturn]] void work(const Worker& worker, const Assignment& assignment,
                       int descriptor) noexcept {
  // Whatever a kernel or a library prints must not end up among the results.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const Journal journal(descriptor);
  try {
    if (assignment.device != Assignment::kSurvey) {
      worker.measure(assignment, journal);
    } else {
      for (const std::string& uuid : worker.survey()) journal.describe({.device = {.uuid = uuid}});
    }
  } catch (const std::exception& error) {
    journal.give_up(error.what());
  }
  std::exit(0);  // not _exit: profilers and sanitizers report at exit
}

[[noreturn]] void restart(const Worker& worker, const Assignment& assignment,
                          int descriptor) noexcept {
  const std::string text = fmt::format(
      "{} {} {} {:d} {} {}", dup(descriptor), assignment.device, assignment.settings.repetitions,
      assignment.settings.counters, assignment.free_memory_bytes, fmt::join(assignment.cases, " "));
  setenv(kAssignment, text.c_str(), 1);
  std::vector<std::string> words = worker.command_line;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  std::error_code unknown;
  execv(std::filesystem::read_symlink("/proc/self/exe", unknown).c_str(), argv.data());
  execv("/proc/self/exe", argv.data());  // a rebuild has replaced the file since this run began
  _exit(127);
}

}  // namespace

void work_if_assigned(const Worker& worker) {
  const char* text = std::getenv(kAssignment);
  if (text == nullptr) return;
  std::istringstream words(text);
  unsetenv(kAssignment);
  int descriptor = -1;
  Assignment assignment;
  words >> descriptor >> assignment.device >> assignment.settings.repetitions >>
      assignment.settings.counters >> assignment.free_memory_bytes;
  for (std::size_t index = 0; words >> index;) assignment.cases.push_back(index);
  work(worker, assignment, descriptor);
}

Child::Child(const Worker& worker, const Assignment& assignment, Interrupts& interrupts)
    : interrupts_(interrupts) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  std::fflush(nullptr);
  const pid_t parent = getpid();
  id_ = checked(fork(), "fork");
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);  // it died before that took effect
    close(ends[0]);
    if (worker.command_line.empty()) work(worker, assignment, ends[1]);
    restart(worker, assignment, ends[1]);
  }
  close(ends[1]);
  pipe_ = ends[0];
}

Child::~Child() {
  end();
  if (pipe_ >= 0) close(pipe_);
}

void Child::end() {
  if (ending_.status || std::exchange(killed_, true)) return;
  kill(id_, SIGKILL);
  silence_ = {};
}

std::optional<std::string> Child::next_line(Seconds limit) {
  if (!killed_) silence_ = {};
  std::size_t length = 0;
  while ((length = heard_.find('\n')) == std::string::npos) {
    if (!listen() || (killed_ && silence_ > kTimeToDie)) return {};
    if (!killed_ && silence_ > limit) {
      ending_.overdue = true;
      end();
    }
  }
  std::string line = heard_.substr(0, length);
  heard_.erase(0, length + 1);
  return line;
}

bool Child::listen() {
  constexpr std::chrono::milliseconds kMoment{100};
  // Once the pipe is closed, only the exit is left to wait for, and nothing announces that.
  const int timeout = ending_.status ? 0 : static_cast<int>(pipe_ < 0 ? 1 : kMoment.count());
  std::array<pollfd, 2> sources{{{pipe_, POLLIN, 0}, {interrupts_.descriptor(), POLLIN, 0}}};
  const auto start = std::chrono::steady_clock::now();
  poll(sources.data(), sources.size(), timeout);
  // Time spent suspended, as by Ctrl-Z or a scheduler, does not count.
  silence_ += std::min<Seconds>(std::chrono::steady_clock::now() - start, 2 * kMoment);
  if (const int taken = interrupts_.take()) {
    ending_.signal = taken;
    end();
  }
  if (sources[0].revents != 0) {
    std::array<char, 1 << 14> piece{};
    const ssize_t size = checked(read(pipe_, piece.data(), piece.size()), "read");
    heard_.append(piece.data(), size);
    if (size == 0) close(std::exchange(pipe_, -1));
    return true;
  }
  if (ending_.status) return false;
  // An error means that it is gone too: whoever started this program had SIGCHLD ignored.
  if (int status = 0; waitpid(id_, &status, WNOHANG) != 0) ending_.status = status;
  return true;
}

}  // namespace warpgauge::supervise
