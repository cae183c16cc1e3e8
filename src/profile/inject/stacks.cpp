#include "profile/inject/stacks.hpp"

#include <array>
#include <utility>

#include <execinfo.h>

#include "profile/collected_json.hpp"
#include "profile/inject/python_frames.hpp"

namespace warpgauge::profile {
namespace {

std::vector<std::uint64_t> return_addresses() {
  std::array<void*, 128> frames{};
  std::vector<std::uint64_t> addresses(backtrace(frames.data(), frames.size()));
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    addresses[i] = reinterpret_cast<std::uintptr_t>(frames.at(i));
  }
  return addresses;
}

// Not from the loader, whose lock a child that is forked meanwhile would inherit taken.
std::vector<std::string> mapped_code() {
  std::vector<std::string> lines;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" r-xp ") != std::string::npos) lines.push_back(line);
  }
  return lines;
}

}  // namespace

Stacks::Stacks(std::filesystem::path file) : file_(std::move(file)) {
  find_python();
  return_addresses();  // the first call loads the unwinder, which had better not be inside a launch
}

// Python's frames say where a call comes from. Without them, as in C++ and in PyTorch's backward
// pass, the depth of the stack and the three calls before it have to.
std::size_t Stacks::key_of(std::string_view what) {
  thread_local std::array<int, 4> latest{};
  latest = {static_cast<int>(std::hash<std::string_view>{}(what)), latest[0], latest[1], latest[2]};
  const auto depth = static_cast<int>(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                                      reinterpret_cast<std::uintptr_t>(&latest));
  const std::size_t frames = hash_of_python_frames();
  return frames != 0 ? hash_with(frames, {latest[0]})
                     : hash_with(depth, {latest[0], latest[1], latest[2], latest[3]});
}

std::optional<std::uint32_t> Stacks::find(std::size_t key) {
  const std::scoped_lock lock(mutex_);
  const auto found = numbers_.find(key);
  if (found != numbers_.end()) return found->second;
  return walked_ >= kMostKeys ? std::optional(kNoStack) : std::nullopt;
}

std::uint32_t Stacks::walk(std::size_t key) {
  Stack stack{python_frames(), return_addresses()};
  const std::scoped_lock lock(mutex_);
  unsaved_.push_back(std::move(stack));
  return numbers_[key] = ++walked_;
}

void Stacks::save() {
  std::unique_lock lock(mutex_);
  const std::vector<Stack> stacks = std::exchange(unsaved_, {});
  lock.unlock();
  if (stacks.empty()) return;
  profile::save(file_.replace_extension(kMapsExtension), mapped_code());
  std::ofstream lines(file_.replace_extension(kStacksExtension), std::ios::app);
  for (const Stack& stack : stacks) lines << as_text(stack) << '\n';
}

}  // namespace warpgauge::profile
