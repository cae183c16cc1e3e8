// Fuzzes the reader of build logs, starting from a folder of logs:
//   clang++ -std=c++20 -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Isrc
//     tests/programs/fuzz_log.cpp src/code/log_*.cpp src/code/ptxas_log.cpp -lfmt -o fuzz-log
//   ./fuzz-log -max_total_time=60 FOLDER
#include <cstdlib>
#include <sstream>

#include "code/ptxas_log.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  warpgauge::code::LogReader reader;
  std::istringstream log(std::string(data, size));
  reader.read(log, "log");
  for (const warpgauge::code::Resources& function : reader.inventory().functions) {
    if (function.deepest_stack().value_or(0) < 0 || function.shared_bytes.value_or(0) < 0) {
      std::abort();
    }
  }
  return 0;
}
