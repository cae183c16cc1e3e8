// Finding a GPU, or saying why there is none.
#pragma once

#include <string>

#include <driver_types.h>

#include "warpgauge/device.hpp"

namespace warpgauge::measure {

// Makes it the current device. Throws, with the cause and the remedy, if it cannot be used.
Device open_device(int index);

// Of the current device.
std::uint64_t free_memory_bytes();
// Whether the address lies in any memory that the CUDA runtime has allocated or registered.
bool runtime_knows(std::uint64_t address);

// Versions are in CUDA's own form: 13000 for 13.0, and 0 for no driver.
std::string explain_unusable(cudaError_t error, int driver_version, int runtime_version);
std::string version_text(int version);

}  // namespace warpgauge::measure
