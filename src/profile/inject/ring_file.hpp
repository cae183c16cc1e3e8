// The latest records of one kind, in a file that never grows beyond Record::kMost of them.
#pragma once

#include <filesystem>
#include <mutex>
#include <span>

#include <fcntl.h>
#include <unistd.h>

#include "profile/inject/folder.hpp"
#include "profile/timeline.hpp"

namespace warpgauge::profile {

template <typename Record>
class RingFile {
 public:
  explicit RingFile(std::filesystem::path path) : path_(std::move(path)) {}

  void add(const Record& record) {
    constexpr std::size_t kMostPending = 1 << 12;
    const std::scoped_lock lock(mutex_);
    pending_.push_back(record);
    if (pending_.size() == kMostPending) write_pending();
  }

  void save() {
    const std::scoped_lock lock(mutex_);
    if (!pending_.empty()) write_pending();
  }

 private:
  // The file is opened anew, since a program may close descriptors that it does not know.
  void write_pending() {
    const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    for (std::span<const Record> rest = pending_; !rest.empty();) {
      const auto part = rest.first(std::min(rest.size(), Record::kMost - next_));
      if (pwrite(file, part.data(), part.size_bytes(),
                 static_cast<off_t>(next_ * sizeof(Record))) != std::ssize(std::as_bytes(part))) {
        report_problem("some launches could not be written to the folder for temporary files");
      }
      next_ = (next_ + part.size()) % Record::kMost;
      rest = rest.subspan(part.size());
    }
    if (file >= 0) close(file);
    pending_.clear();
  }

  std::filesystem::path path_;
  std::mutex mutex_;
  std::vector<Record> pending_;
  std::size_t next_ = 0;
};

}  // namespace warpgauge::profile
