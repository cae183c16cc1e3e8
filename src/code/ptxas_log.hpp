// Reads what `ptxas -v` printed while this build compiled one file.
#pragma once

#include <istream>
#include <string>
#include <vector>

namespace warpgauge::code {

struct KernelResources {
  std::string symbol;
  int arch = 0;
  int registers = 0;
  int stack_bytes = 0;
  int spill_store_bytes = 0;
  int spill_load_bytes = 0;
};

std::vector<KernelResources> parse_ptxas_log(std::istream& log);

}  // namespace warpgauge::code
