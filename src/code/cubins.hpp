// Reads what `cuobjdump -res-usage` prints, with or without `-elf`.
#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "code/resources.hpp"

namespace warpgauge::code {

// What only `-elf` says about a function.
struct ElfFunction {
  std::int64_t index = 0;  // in the symbol table, which is how nvdisasm selects it
  Figure frame_bytes;
  Figure barriers;
  Figure max_block_size;
  std::set<std::uint64_t> spill_addresses;
  // Without -rdc, a copy of each function that a kernel calls follows the kernel's own code.
  std::map<std::uint64_t, std::string> callees;
};

struct Cubin {
  std::string arch;
  bool has_elf = false;
  bool relocatable = false;
  bool marks_spills = false;
  std::vector<Resources> functions;
  std::map<std::string, ElfFunction, std::less<>> elf;
};

// In the file's order, which is also that of `cuobjdump -xelf`.
std::vector<Cubin> parse_cubins(std::istream& listing);

}  // namespace warpgauge::code
