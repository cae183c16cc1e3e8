// Google Benchmark writes bare NaN and Infinity, raw control bytes and, in old versions, raw
// backslashes. This turns such a file into JSON as it is read; JSON passes unchanged.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace warpgauge {

// Throws std::runtime_error for a file that cannot be read or is beyond a limit.
class StrictJson : public std::streambuf {
 public:
  static constexpr std::uint64_t kMaxBytes = 1 << 30;
  static constexpr std::size_t kMaxTokenBytes = 1 << 20;
  static constexpr int kMaxDepth = 32;

  explicit StrictJson(const std::filesystem::path& path);

  // Whether the reader has reached the file's end, and that was inside an object or array.
  [[nodiscard]] bool cut_off() const { return exhausted_ && depth_ > 0; }
  [[nodiscard]] bool blank() const { return exhausted_ && !has_content_; }

 protected:
  int_type underflow() override;

 private:
  void convert_piece();
  void take_in_string(char c);
  void take_outside_string(char c);
  void end_word();

  std::ifstream file_;
  std::string converted_;
  std::string word_;  // a number or a literal that has not ended yet
  std::uint64_t bytes_ = 0;
  std::size_t token_bytes_ = 0;
  int depth_ = 0;
  bool in_string_ = false;
  bool after_backslash_ = false;
  bool has_content_ = false;
  bool exhausted_ = false;
};

}  // namespace warpgauge
