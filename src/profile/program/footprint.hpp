// What a kernel reads and writes through each of its arguments. It is counted in one launch, and
// stands for the others of that kernel and shape.
#pragma once

#include <string_view>
#include <vector>

#include "profile/replay/protocol.hpp"
#include "profile/replay/tensor_maps.hpp"

namespace warpgauge::profile {

struct ArgumentUse {
  std::vector<std::uint32_t> offsets;  // among the arguments; several if they had the same value
  bool writes = false;
  std::uint64_t from = 0;  // these two count from the pointer
  std::uint64_t to = 0;
  std::uint64_t bytes = 0;  // distinct ones
};

// Less can stay in L2, so fusing it would not save DRAM's time.
inline std::uint64_t fewest_bytes_of_round_trip(const Device& gpu) { return gpu.l2_bytes / 2; }

// Empty if the launch also reaches memory in other ways, as through pointers that it loads.
std::vector<ArgumentUse> footprint_of(const Trace& trace, const std::vector<MappedTensor>& tensors,
                                      const Capture& capture, std::string_view arguments);

}  // namespace warpgauge::profile
