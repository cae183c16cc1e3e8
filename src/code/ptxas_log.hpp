// Reads build logs that hold the output of `ptxas -v` and `nvlink -v`.
#pragma once

#include <istream>
#include <string>
#include <string_view>

#include "code/log_records.hpp"
#include "code/resources.hpp"

namespace warpgauge::code {

class LogReader {
 public:
  // `head` is what the caller already took from the stream. False if the log names no function.
  bool read(std::istream& log, const std::string& file, std::string_view head = {});

  // Of all logs together, since the linker's may be apart from the compiler's.
  [[nodiscard]] Inventory inventory() const { return {records_.combined(), warnings_}; }

 private:
  LogRecords records_;
  std::vector<std::string> warnings_;
};

}  // namespace warpgauge::code
