// Reads a cubin, fatbin, object, library or program through the toolkit's cuobjdump and nvdisasm.
#pragma once

#include <filesystem>
#include <string>

#include "code/resources.hpp"
#include "inspect/selection.hpp"

namespace warpgauge::inspect {

enum class Disassemble { never, small_files, always };

// What holds the device code.
enum class Container { device_code, object, linked_program };

struct Binary {
  std::string name;  // for messages
  std::filesystem::path path;
  Container container;
};

// The functions that the selection wants, and what they call.
code::Inventory read_binary(const Binary& binary, Disassemble disassemble, Selection& selection);

}  // namespace warpgauge::inspect
