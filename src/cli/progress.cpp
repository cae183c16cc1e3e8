#include "cli/progress.hpp"

#include <cstdio>
#include <utility>

#include <sys/ioctl.h>
#include <unistd.h>

namespace warpgauge::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string prefix, std::size_t total)
    : prefix_(std::move(prefix)), total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (on_terminal_) std::fputs(kClearLine, stderr);
}

void Progress::show(std::size_t finished, const std::string& name) const {
  if (!on_terminal_) return;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::string line =
      prefix_ + "[" + std::to_string(finished + 1) + "/" + std::to_string(total_) + "] " + name;
  // A line that wraps could not be cleared.
  std::fprintf(stderr, "%s%.*s", kClearLine, (size.ws_col > 0 ? size.ws_col : 80) - 1,
               line.c_str());
}

}  // namespace warpgauge::cli
