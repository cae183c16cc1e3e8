// Disassembles those functions of a binary that may use local memory.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "code/cubins.hpp"

namespace warpgauge::inspect {

struct Toolkit {
  std::filesystem::path cuobjdump;
  std::filesystem::path nvdisasm;  // empty if it was not found
};

// Adds spills, sites and callees to the cubins of `binary`, which were listed with their ELF dump.
// Returns what went wrong; the figures concerned stay unknown.
std::vector<std::string> disassemble_cubins(const Toolkit& toolkit,
                                            const std::filesystem::path& binary,
                                            std::vector<code::Cubin>& cubins);

}  // namespace warpgauge::inspect
