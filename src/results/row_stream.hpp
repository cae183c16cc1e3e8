// Parses a Google Benchmark file a row at a time, so that its size does not decide the memory.
#pragma once

#include <filesystem>
#include <functional>

#include <nlohmann/json.hpp>

namespace warpgauge {

struct FileHead {          // NOLINT(bugprone-exception-escape): a null json allocates nothing
  nlohmann::json context;  // null where the file has none
  nlohmann::json own;      // the "warpgauge" key, likewise
  bool has_rows_array = false;
  bool cut_off = false;
};

// Of a repeated key the first counts: a counter may be named "real_time". A number that is not
// finite is null. Throws std::runtime_error with the cause.
FileHead stream_rows(const std::filesystem::path& path,
                     const std::function<void(const nlohmann::json& row)>& on_row);

}  // namespace warpgauge
