// The Sanitizer calls these before each memory instruction of a traced kernel, with the lanes of
// the warp's request active. They count on the device, so no address goes to the host.
//
// A patch may not use `redux`, so all sums over the warp are made of ballots and matches. It has
// only 24 registers, so each count is added as soon as it is known.
#include <cstdint>

#include "profile/replay/trace_buffer.hpp"
#include "warpgauge/hardware.hpp"

namespace warpgauge::profile {
namespace {

constexpr int kCarryOn = 0;                                   // SANITIZER_PATCH_SUCCESS
constexpr unsigned kReads = 1, kWrites = 2, kPrefetches = 8;  // Sanitizer_DeviceMemoryFlags
constexpr int kMostProbes = 128;
constexpr int kLanesPerSector = kSectorBytes / kWordBytes;
constexpr int kBulkUnitBytes = 16;

// The lanes of one request. All of them must make the same calls.
struct Lanes {
  unsigned mask = __activemask();
  unsigned lane = ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % kWarpSize;

  __device__ unsigned where(bool holds) const { return __ballot_sync(mask, holds); }
  __device__ unsigned sharing(Count value) const { return __match_any_sync(mask, value); }
  __device__ int rank_in(unsigned lanes) const { return __popc(lanes & ((1U << lane) - 1)); }
  __device__ bool is_first() const { return rank_in(mask) == 0; }
  __device__ int distinct(Count value) const { return __popc(where(rank_in(sharing(value)) == 0)); }
  __device__ Count from_first(unsigned lanes, Count value) const {
    return __shfl_sync(mask, value, __ffs(lanes) - 1);
  }
  // Of values below 16.
  __device__ int sum(int value) const {
    int total = 0;
    for (int bit = 0; bit < 4; ++bit) total += __popc(where((value >> bit & 1) != 0)) << bit;
    return total;
  }
  // Drops the other lanes, which must make no more calls.
  __device__ bool keep(bool holds) {
    mask = where(holds);
    return holds;
  }
};

// Open addressing. Null if the table is too full.
template <typename Slot>
__device__ Slot* find_slot(Slot* slots, unsigned slot_count, Count key) {
  const auto start = static_cast<unsigned>((key * 0x9E3779B97F4A7C15 >> 32) * slot_count >> 32);
#pragma unroll 1
  for (int probe = 0; probe < kMostProbes; ++probe) {
    Slot& slot = slots[(start + probe) & (slot_count - 1)];
    Count held = *static_cast<volatile Count*>(&slot.key);
    if (held == 0) held = atomicCAS(&slot.key, Count{0}, key);
    if (held == 0 || held == key) return &slot;
  }
  return nullptr;
}

// The counts of one instruction. Only the first lane of a request has the slot, and adds to it.
struct Site {
  SiteSlot* slot = nullptr;

  __device__ Site(TraceBuffer& trace, const Lanes& lanes, Count pc, Space space, Op op,
                  unsigned bytes) {
    if (!lanes.is_first()) return;
    const int kind = 1 + kOps * static_cast<int>(space) + static_cast<int>(op);
    slot = find_slot(trace.sites, kSiteSlots, pc + kind);
    if (slot == nullptr) {
      trace.head.sites_full = 1;
    } else if (slot->access_bytes == 0) {
      slot->access_bytes = bytes;
    }
  }

  __device__ void add(Counter counter, unsigned value) const {
    if (slot != nullptr && value != 0) atomicAdd(&slot->counts[counter], Count{value});
  }

  __device__ void cover(Count address, unsigned bytes) const {
    if (slot == nullptr) return;
    if (slot->inverted_start < ~address) atomicMax(&slot->inverted_start, ~address);
    if (slot->end < address + bytes) atomicMax(&slot->end, address + bytes);
  }
};

// In 32 bits, since a 64-bit division would be a call into the math library.
__device__ bool counts_this_block(const TraceHead& head) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return head.block_step == 1 || block % head.block_step == 0;
}

// The groups of eight lanes that have any active. In local memory, each has a sector.
__device__ int lane_groups_in(unsigned lanes) {
  lanes |= lanes >> 4;
  lanes |= lanes >> 2;
  return __popc((lanes | lanes >> 1) & 0x01010101);
}

__device__ void count_request(const Lanes& lanes, Site site) {
  site.add(kRequests, 1);
  site.add(kLanes, __popc(lanes.mask));
}

// Marks bytes within one line, and returns how many of their words had not been touched before.
__device__ int touch(TraceHead& head, Count address, unsigned bytes, Op op) {
  if (head.regions_full != 0) return 0;
  const Count key = address / kRegionBytes * 2 + (op == Op::load ? 1 : 2);
  Region* region = find_slot(head.regions, head.region_slots, key);
  if (region == nullptr) {
    head.regions_full = 1;
    return 0;
  }
  const unsigned words = (bytes + kWordBytes - 1) / kWordBytes;
  const unsigned bits = ~0U >> (kWarpSize - words) << (address % kLineBytes / kWordBytes);
  unsigned* line = &region->lines[address / kLineBytes % kRegionLines];
  return (*line & bits) == bits ? 0 : __popc(bits & ~atomicOr(line, bits));
}

// The 32 banks serve 128 bytes at a time: a whole warp's words, half a warp's 8 bytes each, or a
// quarter's 16. Twice as many lanes go together if they come in pairs with one address. A pass
// takes as many wavefronts as its busiest bank has distinct words.
__device__ void count_wavefronts(const Lanes& lanes, Site site, unsigned address, unsigned bytes,
                                 bool may_pair) {
  constexpr int kMostPasses = 8;
  const int shift = __ffs(bytes < kWordBytes ? kWordBytes : bytes) - 1;
  const unsigned element = address >> shift;
  const unsigned per_row = kLineBytes >> shift;
  const unsigned twins = lanes.sharing(element);
  const auto paired_with = [&](unsigned flip) {
    return lanes.where((lanes.mask & ~twins & 1U << (lanes.lane ^ flip)) != 0) == 0;
  };
  const bool paired = may_pair && per_row < kWarpSize && (paired_with(1) || paired_with(2));
  const unsigned pass = lanes.lane / (paired ? 2 * per_row : per_row);
  const bool is_first = lanes.rank_in(twins & lanes.sharing(pass)) == 0;
  const unsigned firsts = lanes.where(is_first);
  const unsigned rivals = lanes.sharing((element & (per_row - 1)) * kMostPasses + pass) & firsts;
  site.add(kWavefronts,
           lanes.distinct((is_first ? lanes.rank_in(rivals) : 0) * kMostPasses + pass));
  site.add(kIdealWavefronts, lanes.distinct(pass));
}

// The first distance that a site shows is taken for its usual one.
__device__ void count_distance(Site site, Count SiteSlot::*field, Counter counter, Count from,
                               Count to) {
  if (site.slot == nullptr) return;
  const Count distance = 1 + (from < to ? to - from : from - to);
  Count usual = *static_cast<volatile Count*>(&(site.slot->*field));
  if (usual == 0) usual = atomicCAS(&(site.slot->*field), Count{0}, distance);
  if (usual == 0 || usual == distance) site.add(counter, 1);
}

__device__ void count_stride(const Lanes& lanes, Site site, Count address) {
  const unsigned others = lanes.mask & (lanes.mask - 1);
  if (others == 0) return;
  count_distance(site, &SiteSlot::stride, kAtUsualStride, address,
                 lanes.from_first(others, address));
  const unsigned last = 1U << (kWarpSize - 1 - __clz(others));
  count_distance(site, &SiteSlot::reach, kAtUsualReach, address, lanes.from_first(last, address));
}

__device__ unsigned sectors_for(unsigned bytes) {
  return (bytes + kSectorBytes - 1) / kSectorBytes;
}

__device__ void count_global(TraceBuffer& trace, const Lanes& lanes, Count pc, Count address,
                             unsigned bytes, Op op) {
  const Site site(trace, lanes, pc, Space::global, op, bytes);
  site.cover(address, bytes);
  site.add(kNewWords, lanes.sum(touch(trace.head, address, bytes, op)));
  if (!counts_this_block(trace.head)) return;
  count_request(lanes, site);
  site.add(kSectors, lanes.distinct(address / kSectorBytes));
  site.add(kIdealSectors, sectors_for(bytes * lanes.distinct(address)));
  site.add(kLines, lanes.distinct(address / kLineBytes));
  count_stride(lanes, site, address);
}

__device__ void count_shared(TraceBuffer& trace, const Lanes& lanes, Count pc, unsigned address,
                             unsigned bytes, Op op, bool may_pair) {
  if (!counts_this_block(trace.head)) return;
  const Site site(trace, lanes, pc, Space::shared, op, bytes);
  count_request(lanes, site);
  count_stride(lanes, site, address);
  count_wavefronts(lanes, site, address, bytes, may_pair);
}

// Local memory is interleaved by word: a line holds one word of each lane, whatever the type.
__device__ void count_local(TraceBuffer& trace, const Lanes& lanes, Count pc, unsigned offset,
                            unsigned bytes, Op op) {
  if (!counts_this_block(trace.head)) return;
  const Site site(trace, lanes, pc, Space::local, op, bytes);
  const unsigned words = (bytes + kWordBytes - 1) / kWordBytes;
  const unsigned line = offset / kWordBytes;
  const unsigned sector = line * (kLineBytes / kSectorBytes) + lanes.lane / kLanesPerSector;
  count_request(lanes, site);
  site.add(kSectors, words * lanes.distinct(sector));
  site.add(kIdealSectors, words * lane_groups_in(lanes.mask));
}

// All active lanes are given the same copy. The low 16 bits of `size` count its 16-byte units.
__device__ void count_bulk(TraceBuffer& trace, const Lanes& lanes, Count pc, Count address,
                           unsigned size, Op op) {
  if (!lanes.is_first()) return;
  const unsigned bytes = (size & 0xFFFF) * kBulkUnitBytes;
  const Site site(trace, lanes, pc, Space::global, op, bytes);
  site.cover(address, bytes);
  if (counts_this_block(trace.head)) {
    site.add(kRequests, 1);
    site.add(kSectors, sectors_for(address % kSectorBytes + bytes));
    site.add(kIdealSectors, sectors_for(bytes));
    site.add(kLines, (address % kLineBytes + bytes + kLineBytes - 1) / kLineBytes);
  }
  for (unsigned left = bytes; left > 0;) {
    const unsigned room = kLineBytes - address % kLineBytes;
    const unsigned part = left < room ? left : room;
    site.add(kNewWords, touch(trace.head, address, part, op));
    address += part;
    left -= part;
  }
}

__device__ Op op_of(unsigned flags) {
  if ((flags & kWrites) == 0) return Op::load;
  return (flags & kReads) == 0 ? Op::store : Op::atomic;
}

// The lanes leave as they came, together, or the next instruction could count as several requests.
//
// At an access through a generic address, the Sanitizer calls the patch of the address's space, and
// may then call another space's too, with the registers as the first has left them. The low half of
// `trace` then holds the first's result, which that of the real buffer never equals.
template <typename Work>
__device__ int together(const TraceBuffer* trace, Work count) {
  if (static_cast<unsigned>(reinterpret_cast<uintptr_t>(trace)) == kCarryOn) return kCarryOn;
  const Lanes lanes;
  count(lanes);
  __syncwarp(lanes.mask);
  return kCarryOn;
}

}  // namespace

// Later versions of the Sanitizer pass further arguments, after these.
#define PATCH extern "C" __device__ __noinline__ int

PATCH on_global(TraceBuffer* trace, uint64_t pc, uint64_t address, uint32_t bytes, uint32_t flags,
                const void* /*value*/) {
  if ((flags & kPrefetches) != 0) return kCarryOn;
  return together(
      trace, [=](Lanes lanes) { count_global(*trace, lanes, pc, address, bytes, op_of(flags)); });
}

PATCH on_shared(TraceBuffer* trace, uint64_t pc, uint64_t address, uint32_t bytes, uint32_t flags,
                const void* /*value*/) {
  return together(trace, [=](Lanes lanes) {
    count_shared(*trace, lanes, pc, address, bytes, op_of(flags), true);
  });
}

PATCH on_local(TraceBuffer* trace, uint64_t pc, uint64_t offset, uint32_t bytes, uint32_t flags,
               const void* /*value*/) {
  return together(
      trace, [=](Lanes lanes) { count_local(*trace, lanes, pc, offset, bytes, op_of(flags)); });
}

// cp.async. A lane that only fills with zeros has no source.
PATCH on_async_copy(TraceBuffer* trace, uint64_t pc, uint64_t source, uint32_t target,
                    uint32_t bytes) {
  return together(trace, [=](Lanes lanes) {
    count_shared(*trace, lanes, pc, target, bytes, Op::store, true);
    if (lanes.keep(source != 0)) count_global(*trace, lanes, pc, source, bytes, Op::load);
  });
}

// ldmatrix and stmatrix. Eight lanes give the rows of each matrix.
PATCH on_matrix(TraceBuffer* trace, uint64_t pc, uint32_t address, uint32_t bytes, uint32_t flags,
                uint32_t matrices, const void* /*value*/) {
  return together(trace, [=](Lanes lanes) {
    if (!lanes.keep(lanes.lane < 8 * matrices)) return;
    count_shared(*trace, lanes, pc, address, bytes, op_of(flags), false);
  });
}

PATCH on_bulk_load(TraceBuffer* trace, uint64_t pc, uint64_t source, uint32_t /*target*/,
                   uint32_t /*barrier*/, uint32_t size, uint32_t /*is_multicast*/) {
  return together(trace,
                  [=](Lanes lanes) { count_bulk(*trace, lanes, pc, source, size, Op::load); });
}

PATCH on_bulk_store(TraceBuffer* trace, uint64_t pc, uint64_t target, uint32_t /*source*/,
                    uint32_t size) {
  return together(trace,
                  [=](Lanes lanes) { count_bulk(*trace, lanes, pc, target, size, Op::store); });
}

}  // namespace warpgauge::profile
