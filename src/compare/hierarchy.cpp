#include "compare/hierarchy.hpp"

#include <charconv>
#include <map>

#include "results/axis.hpp"

namespace warpgauge::compare {
namespace {

// Shared memory is in L1's array, and the other small caches lie beside it.
std::string_view level_called(std::string_view word) {
  static const std::map<std::string_view, std::string_view> kLevels = {
      {"issue", "SM"}, {"registers", "SM"},     {"l1", "L1"},       {"shared", "L1"},
      {"local", "L1"}, {"local_indexed", "L1"}, {"constant", "L1"}, {"texture", "L1"},
      {"l2", "L2"},    {"dram", "DRAM"}};
  const auto found = kLevels.find(word);
  return found == kLevels.end() ? "" : found->second;
}

}  // namespace

std::string_view level_of(const CaseRecord& record, const Device& device) {
  if (family_of(record.name) == "host") return kHostLink;
  if (const auto named = level_called(axis_of(record.name, "level")); !named.empty()) {
    return named;
  }
  const std::string_view size = axis_of(record.name, "kib");
  if (std::uint64_t kib = 0; std::from_chars(size.begin(), size.end(), kib).ec == std::errc()) {
    if (kib <= device.shared_bytes_per_sm >> 10) return "L1";
    return kib <= device.l2_bytes >> 10 ? "L2" : "DRAM";
  }
  if (!record.work) return {};
  if (record.work->peak_level) return level_called(*record.work->peak_level);
  return record.work->footprint_bytes > device.l2_bytes ? "DRAM" : "";
}

}  // namespace warpgauge::compare
