// Parses a Google Benchmark file a row at a time, so that its size does not decide the memory.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "warpgauge/result.hpp"

namespace warpgauge {

struct RowMember {
  enum class Kind { number, boolean, text, other };

  std::string key;
  Kind kind = Kind::other;
  double number = 0;  // 1 for true; NaN for null, as which a number that is not finite counts
  std::string text;
};

// In the file's order. A key may be repeated: a counter may be named "real_time".
using RowMembers = std::span<const RowMember>;

struct FileHead {          // NOLINT(bugprone-exception-escape): a null json allocates nothing
  nlohmann::json context;  // null where the file has none
  nlohmann::json own;      // the "warpgauge" key, likewise
  std::vector<CaseRecord> own_cases;  // those that were read apart, and are not in `own`
  bool has_rows_array = false;
  bool cut_off = false;
};

// Throws std::runtime_error with the cause.
FileHead stream_rows(const std::filesystem::path& path,
                     const std::function<void(RowMembers row)>& on_row);

}  // namespace warpgauge
