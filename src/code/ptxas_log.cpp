#include "code/ptxas_log.hpp"

#include <algorithm>
#include <regex>

namespace warpgauge::code {

std::vector<KernelResources> parse_ptxas_log(std::istream& log) {
  const std::regex entry(R"(Compiling entry function '([^']+)' for 'sm_(\d+))");
  const std::regex properties(R"(Function properties for (\S+))");
  const std::regex frame(
      R"((\d+) bytes stack frame, (-?\d+) bytes spill stores, (-?\d+) bytes spill loads)");
  const std::regex registers(R"(Used (\d+) registers)");

  std::vector<KernelResources> kernels;
  std::string subject;  // device functions have properties too
  std::smatch match;
  for (std::string line; std::getline(log, line);) {
    if (std::regex_search(line, match, entry)) {
      kernels.push_back({.symbol = match[1], .arch = std::stoi(match[2])});
    } else if (kernels.empty()) {
      continue;
    } else if (std::regex_search(line, match, properties)) {
      subject = match[1];
    } else if (std::regex_search(line, match, registers)) {
      kernels.back().registers = std::stoi(match[1]);
    } else if (subject == kernels.back().symbol && std::regex_search(line, match, frame)) {
      kernels.back().stack_bytes = std::stoi(match[1]);
      // CUDA 13.0 can count below zero when every spill went to shared memory.
      kernels.back().spill_store_bytes = std::max(0, std::stoi(match[2]));
      kernels.back().spill_load_bytes = std::max(0, std::stoi(match[3]));
    }
  }
  return kernels;
}

}  // namespace warpgauge::code
