#include "profile/replay/tensor_maps.hpp"

#include <algorithm>
#include <optional>

#include "sass/elf.hpp"

namespace warpgauge::profile {
namespace {

// NVIDIA does not publish the layout of a CUtensorMap. This is what cuTensorMapEncodeTiled writes
// on Hopper, for every rank and type. Nothing says which arguments are maps, so one that does not
// fit its rules in every way is taken for something else.
struct EncodedMap {
  std::uint64_t address;
  std::uint32_t format;                  // bit 0 is clear; 4 to 6: rank - 1; 7 to 10: the type
  std::array<std::uint32_t, 4> strides;  // in units of 16 bytes, from the second dimension on
  std::uint32_t high_strides;            // four more bits of each
  std::array<std::uint32_t, 5> last_indices;
  std::uint32_t box;  // its top byte is the last index of a tile's row; the rest is for skipping
};

std::optional<MappedTensor> tensor_of(const EncodedMap& map, const Span& allocation) {
  constexpr std::uint64_t kUnit = 16;
  constexpr std::array<std::uint64_t, 11> kElementBytes = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2};
  const std::size_t last_dimension = map.format >> 4 & 7;
  const std::size_t type = map.format >> 7 & 15;
  if (map.format % 2 != 0 || last_dimension > map.strides.size() || type >= kElementBytes.size())
    return {};
  const std::uint64_t element = kElementBytes.at(type);
  if (map.address % kUnit != 0 || map.box << 8 != 0 || ((map.box >> 24) + 1) * element % kUnit != 0)
    return {};
  // In doubles, which other arguments cannot make overflow.
  double bytes = static_cast<double>(element) * (map.last_indices[0] + 1.0);
  double extent = bytes;
  for (std::size_t i = 0; i < last_dimension; ++i) {
    const std::uint64_t high = map.high_strides >> 4 * i & 15;
    const double last = map.last_indices.at(i + 1);
    extent += last * static_cast<double>(kUnit * (high << 32 | map.strides.at(i)));
    bytes *= last + 1;
  }
  if (extent < kUnit || extent > static_cast<double>(allocation.end() - map.address)) return {};
  return MappedTensor{{map.address, static_cast<std::uint64_t>(extent)},
                      static_cast<std::uint64_t>(std::min(bytes, extent))};
}

}  // namespace

std::vector<MappedTensor> tensors_in(std::string_view arguments,
                                     const std::vector<Span>& allocations) {
  constexpr std::size_t kAlignment = 16;  // that of the arguments' start; a map's own is 64
  std::vector<MappedTensor> tensors;
  for (std::size_t at = 0; at + sizeof(EncodedMap) <= arguments.size(); at += kAlignment) {
    const auto map = sass::value_at<EncodedMap>(arguments, at);
    const auto allocation = std::ranges::find_if(allocations, [&](const Span& each) {
      return each.address <= map.address && map.address < each.end();
    });
    const auto tensor =
        allocation == allocations.end() ? std::nullopt : tensor_of(map, *allocation);
    if (!tensor) continue;
    const auto same = std::ranges::find(tensors, map.address,
                                        [](const MappedTensor& each) { return each.span.address; });
    if (same == tensors.end()) {
      tensors.push_back(*tensor);
    } else if (same->bytes < tensor->bytes) {
      *same = *tensor;
    }
  }
  return tensors;
}

}  // namespace warpgauge::profile
