#include "results/strict_json.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace warpgauge {
namespace {

void refuse_large_file(std::uint64_t bytes) {
  if (bytes <= StrictJson::kMaxBytes) return;
  throw std::runtime_error(fmt::format("it is larger than {} GiB", StrictJson::kMaxBytes >> 30));
}

bool is_word_character(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.' ||
         c == '-' || c == '+';
}

bool is_non_finite(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return word == "NaN" || word == "Infinity" || word == "nan" || word == "inf";
}

}  // namespace

StrictJson::StrictJson(const std::filesystem::path& path) : file_(path, std::ios::binary) {
  if (!file_) throw std::runtime_error(std::strerror(errno));
  if (std::filesystem::is_regular_file(path)) refuse_large_file(std::filesystem::file_size(path));
}

StrictJson::int_type StrictJson::underflow() {
  converted_.clear();
  while (converted_.empty() && !file_.eof()) convert_piece();
  setg(converted_.data(), converted_.data(), converted_.data() + converted_.size());
  exhausted_ = converted_.empty();
  return exhausted_ ? traits_type::eof() : traits_type::to_int_type(converted_.front());
}

void StrictJson::convert_piece() {
  std::array<char, 1 << 16> buffer{};
  file_.read(buffer.data(), buffer.size());
  if (file_.bad()) throw std::runtime_error(std::strerror(errno));
  const std::string_view piece(buffer.data(), file_.gcount());
  if (bytes_ == 0 && (piece.starts_with("\xFF\xFE") || piece.starts_with("\xFE\xFF"))) {
    throw std::runtime_error("it is UTF-16; save it as UTF-8");
  }
  refuse_large_file(bytes_ += piece.size());
  for (const char c : piece) {
    if (in_string_) {
      take_in_string(c);
    } else {
      take_outside_string(c);
    }
    if (++token_bytes_ > kMaxTokenBytes) {
      throw std::runtime_error(
          fmt::format("it has a value or a gap longer than {} MiB", kMaxTokenBytes >> 20));
    }
  }
  // Inside an object, a last word may be half of one.
  if (file_.eof() && depth_ == 0) end_word();
}

void StrictJson::take_in_string(char c) {
  if (std::exchange(after_backslash_, false)) {
    if (std::string_view("\"\\/bfnrtu").find(c) == std::string_view::npos) converted_ += '\\';
  } else {
    after_backslash_ = c == '\\';
    in_string_ = c != '"';
  }
  if (static_cast<unsigned char>(c) < 0x20) {
    converted_ += fmt::format("\\u{:04x}", static_cast<int>(c));
  } else {
    converted_ += c;
  }
}

void StrictJson::take_outside_string(char c) {
  if (is_word_character(c)) {
    word_ += c;
    return;
  }
  end_word();
  // The parser would take it for the end of the file.
  if (c == '\0') throw std::runtime_error("it is not JSON: it holds a zero byte");
  converted_ += c;
  if (c == ' ' || c == '\n' || c == '\r' || c == '\t') return;
  has_content_ = true;
  token_bytes_ = 0;
  in_string_ = c == '"';
  if (c == '}' || c == ']') depth_ = std::max(depth_ - 1, 0);
  if ((c == '{' || c == '[') && ++depth_ > kMaxDepth) {
    throw std::runtime_error(fmt::format("it is nested more than {} levels deep", kMaxDepth));
  }
}

void StrictJson::end_word() {
  if (word_.empty()) return;
  has_content_ = true;
  converted_ += is_non_finite(word_) ? std::string_view("null") : word_;
  word_.clear();
}

}  // namespace warpgauge
