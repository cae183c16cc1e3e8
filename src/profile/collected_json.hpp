// The files of collected.hpp. Both sides are of one build, so the layout needs no version.
#pragma once

#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "profile/capture.hpp"

namespace warpgauge {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, name, uuid, compute_capability, sm_count,
                                   max_threads_per_sm, shared_bytes_per_sm,
                                   max_shared_bytes_per_block, l2_bytes, memory_bytes,
                                   max_sm_clock_hz, memory_clock_hz, memory_bus_bits,
                                   peak_dram_bytes_per_second, ecc, mig, integrated)

namespace profile {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, symbol, grid, block)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resources, registers, static_shared_bytes, dynamic_shared_bytes,
                                   local_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, position, ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, launches, total_ns, first_start_ns, last_start_ns,
                                   samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedShape, shape, resources, device, ranges, phase, all,
                                   began_with_flush, flush_blocks, after_trials, xla_trials)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stack, python, addresses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeenGpu, device, pci_address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Blob, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CapturedLaunch, capture, shape, ns, is_thorough, from_nvidia)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProcessTimes, gpus, driver, shapes, captures, cupti, sanitizers,
                                   finished)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, address, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Piece, span, copy, lead_in, variable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capture, shape, dynamic_shared_bytes, cluster, cluster_policy,
                                   cooperative, carveout, stack_limit, cubin, arguments,
                                   argument_offsets, allocations, pieces)

inline std::string as_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Whole or not at all, since the process may be killed at any time. False if it failed.
inline bool save(const std::filesystem::path& path, const nlohmann::json& value) {
  const std::string draft = path.string() + '-' + std::to_string(getpid());
  std::ofstream file(draft, std::ios::binary);
  file << as_text(value);
  file.close();
  return file && std::rename(draft.c_str(), path.c_str()) == 0;
}

template <typename Value>
Value load(const std::filesystem::path& path) {
  return nlohmann::json::parse(std::ifstream(path)).get<Value>();
}

}  // namespace profile
}  // namespace warpgauge
