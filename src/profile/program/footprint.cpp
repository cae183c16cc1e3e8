#include "profile/program/footprint.hpp"

#include <map>

#include "sass/elf.hpp"
#include "warpgauge/hardware.hpp"

namespace warpgauge::profile {

std::vector<ArgumentUse> footprint_of(const Trace& trace, const std::vector<MappedTensor>& tensors,
                                      const Capture& capture, std::string_view arguments) {
  std::map<std::uint64_t, std::vector<std::uint32_t>> offsets;  // by the pointer
  for (std::uint32_t at = 0; at + sizeof(std::uint64_t) <= arguments.size();
       at += sizeof(std::uint64_t)) {
    offsets[sass::value_at<std::uint64_t>(arguments, at)].push_back(at);
  }
  std::map<std::pair<std::uint64_t, bool>, ArgumentUse> uses;
  for (const SiteSlot& site : trace.sites) {
    if (site.end == 0) continue;  // it is not in global memory
    const std::uint64_t start = ~site.inverted_start;
    const auto above = offsets.upper_bound(start);
    if (above == offsets.begin()) return {};
    const std::uint64_t pointer = std::prev(above)->first;
    const auto holds_both = [&](const Span& each) {
      return each.address <= pointer && site.end <= each.end();
    };
    if (std::ranges::none_of(capture.allocations, holds_both)) return {};
    const auto op = static_cast<Op>((site.key % kKindsOfAccess - 1) % kOps);
    for (const bool writes : {false, true}) {
      if (op == (writes ? Op::load : Op::store)) continue;
      ArgumentUse& use = uses.try_emplace({pointer, writes},
                                          ArgumentUse{offsets[pointer], writes, start - pointer})
                             .first->second;
      use.from = std::min(use.from, start - pointer);
      use.bytes += kWordBytes * site.counts[kNewWords];
      // A site knows only the first lane of each request.
      use.to = std::max<std::uint64_t>({use.to, site.end - pointer, use.from + use.bytes});
    }
  }
  for (const auto& [span, bytes, is_read, is_written] : tensors) {
    const std::vector<std::uint32_t>& at = offsets[span.address];
    if (is_read) uses[{span.address, false}] = {at, false, 0, span.bytes, bytes};
    if (is_written) uses[{span.address, true}] = {at, true, 0, span.bytes, bytes};
  }
  std::vector<ArgumentUse> all;
  all.reserve(uses.size());
  for (auto& [key, use] : uses) all.push_back(std::move(use));
  return all;
}

}  // namespace warpgauge::profile
