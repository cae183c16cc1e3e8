#include "results/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <system_error>

#include <unistd.h>

namespace warpgauge {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

bool put(const File& file, std::string_view contents) {
  return file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
         std::fflush(file.get()) == 0;
}

// A new file beside `target`, so on its file system; gone again unless it was renamed.
struct Sibling {
  fs::path path;
  File file;

  explicit Sibling(const fs::path& target)
      : path(target.parent_path() / (".warpgauge-" + std::to_string(std::random_device()()))),
        file(std::fopen(path.c_str(), "wx")) {
    if (!file) fail(target);
  }
  Sibling(const Sibling&) = delete;
  Sibling& operator=(const Sibling&) = delete;
  ~Sibling() { unlink(path.c_str()); }
};

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  if (path.empty()) throw std::runtime_error("the output path is empty");
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) fail(path, error.value());
  if (fs::is_directory(status) || !path.has_filename()) fail(path, EISDIR);
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail(path);
  in_place_ = fs::is_other(status);
  if (in_place_) return;
  // Replace the file that a link names, and not the link.
  while (fs::is_symlink(path_)) path_ = path_.parent_path() / fs::read_symlink(path_);
  const Sibling probe(path_);
}

void OutputFile::write(std::string_view contents) const {
  if (in_place_) {
    if (!put(File(std::fopen(path_.c_str(), "w")), contents)) fail(path_);
    return;
  }
  const Sibling next(path_);
  if (!put(next.file, contents) || fsync(fileno(next.file.get())) != 0) fail(path_);
  if (fs::exists(path_)) fs::permissions(next.path, fs::status(path_).permissions());
  if (std::rename(next.path.c_str(), path_.c_str()) != 0) fail(path_);
}

}  // namespace warpgauge
