// What patches.cu counts, against an H100's counters and against counts made by hand.
#include <algorithm>
#include <bit>
#include <memory>
#include <random>
#include <set>

#include <gmock/gmock.h>

#include "profile/lanes.hpp"
#include "profile/recorded.hpp"
#include "profile/replay/trace_buffer.hpp"

namespace warpgauge::profile {

using std::uint32_t;
using std::uint64_t;
using MemoryPatch = int(TraceBuffer*, uint64_t pc, uint64_t address, uint32_t bytes, uint32_t flags,
                        const void*);
extern "C" {
MemoryPatch on_global, on_shared, on_local;
int on_async_copy(TraceBuffer*, uint64_t pc, uint64_t source, uint32_t target, uint32_t bytes);
int on_matrix(TraceBuffer*, uint64_t pc, uint32_t address, uint32_t bytes, uint32_t flags,
              uint32_t matrices, const void*);
int on_bulk_load(TraceBuffer*, uint64_t pc, uint64_t source, uint32_t, uint32_t, uint32_t size,
                 uint32_t);
int on_bulk_store(TraceBuffer*, uint64_t pc, uint64_t target, uint32_t, uint32_t size);
}

namespace {

class Patches : public testing::Test {
 protected:
  using Addresses = std::function<uint64_t(unsigned lane)>;
  using Counts = std::vector<Count>;
  static constexpr uint64_t kArray = 0x7F12'3400'0000;
  static constexpr uint32_t kRead = 1, kWrite = 2, kPrefetch = 8;

  Patches() {
    trace->head = {.regions = regions.data(),
                   .region_slots = static_cast<unsigned>(regions.size()),
                   .block_step = 1};
  }

  static Addresses every(uint64_t bytes, uint64_t from = kArray) {
    return [=](unsigned lane) { return from + lane * bytes; };
  }

  void each_lane(const std::function<int(unsigned lane)>& patch) const {
    test::lanes::run(warp, [&](unsigned lane) { EXPECT_EQ(patch(lane), 0); });
  }

  // One request of the present instruction.
  void request(MemoryPatch patch, const Addresses& at, uint32_t bytes = 4, uint32_t flags = kRead) {
    each_lane([&](unsigned lane) { return patch(trace.get(), pc, at(lane), bytes, flags, {}); });
  }

  [[nodiscard]] SiteSlot site(Space space = Space::global, Op op = Op::load) const {
    const Count key = pc + (1 + kOps * static_cast<int>(space) + static_cast<int>(op));
    const auto* found = std::ranges::find(trace->sites, key, &SiteSlot::key);
    return found == std::end(trace->sites) ? SiteSlot{} : *found;
  }

  // Of the present instruction. The next request is another's.
  Counts take(std::initializer_list<Counter> counters, Space space = Space::global,
              Op op = Op::load) {
    Counts counts;
    for (const Counter counter : counters) counts.push_back(site(space, op).counts[counter]);
    pc += 16;
    return counts;
  }
  Counts sectors(Space space = Space::global) {
    return take({kSectors, kIdealSectors, kLines}, space);
  }
  Counts wavefronts(Op op = Op::load) {
    return take({kWavefronts, kIdealWavefronts}, Space::shared, op);
  }
  Count news(Op op = Op::load) { return take({kNewWords}, Space::global, op).at(0); }

  std::unique_ptr<TraceBuffer> trace = std::make_unique<TraceBuffer>();
  std::vector<Region> regions{1024};
  test::lanes::Warp warp;
  uint64_t pc = 0x7F00'0000'1000;
};

TEST_F(Patches, IgnoreACallWithTheResultOfAnotherPatchInItsArguments) {
  for (const uint64_t clobbered : {uint64_t{0}, uint64_t{0x7F12} << 32}) {
    for (MemoryPatch* patch : {on_global, on_shared, on_local}) {
      each_lane([&](unsigned /*lane*/) {
        return patch(std::bit_cast<TraceBuffer*>(clobbered), pc, kArray, 4, kRead, {});
      });
    }
  }
}

TEST_F(Patches, CountAsTheCountersOfAnH100Did) {
  const test::RecordedText cases("counters/h100.json");
  const auto expect = [&](const std::string& name, const char* hardware, Counter ours, Space in) {
    const nlohmann::json recorded = cases.at(name);
    const Count requests = recorded["work"]["count"].get<Count>() / kWarpSize;
    EXPECT_EQ(take({ours}, in)[0] * requests, recorded["counted"][hardware].get<Count>()) << name;
  };
  const auto global = [&](const std::string& axis, int value, const Addresses& at, int bytes) {
    request(on_global, at, bytes);
    expect("coalescing/space:global/op:load/" + axis + std::to_string(value), "global_load_sectors",
           kSectors, Space::global);
  };
  const auto local = [&](const std::string& axis, int value, const Addresses& at, int bytes) {
    request(on_local, at, bytes);
    expect("coalescing/space:local/op:load/" + axis + std::to_string(value), "local_load_sectors",
           kSectors, Space::local);
  };
  for (const uint32_t count : {1, 2, 4, 8, 16, 32}) {
    global("stride:", static_cast<int>(count), every(uint64_t{4} * count), 4);
    local(
        "distinct:", static_cast<int>(count), [=](unsigned lane) { return lane % count * 4; }, 4);
  }
  for (const int offset : {4, 16, 32, 64}) global("offset:", offset, every(4, kArray + offset), 4);
  for (const int width : {4, 8, 16}) {
    global("width:", width, every(width), width);
    local("width:", width, every(0, 0), width);
    for (int ways = 0; ways * width <= kLineBytes; ways = std::max(1, 2 * ways)) {
      request(on_shared, every(static_cast<uint64_t>(ways) * width, 1024), width);
      expect("banks/width:" + std::to_string(width) +
                 (ways == 0 ? "/pattern:broadcast" : "/ways:" + std::to_string(ways)),
             "shared_load_wavefronts", kWavefronts, Space::shared);
    }
  }
}

TEST_F(Patches, CountTheSectorsThatWouldDo) {
  request(on_global, every(4, kArray + 4));
  EXPECT_EQ(sectors(), (Counts{5, 4, 2}));
  request(on_global, every(16384));
  EXPECT_EQ(sectors(), (Counts{32, 4, 32}));
  request(on_global, every(0));
  EXPECT_EQ(sectors(), (Counts{1, 1, 1}));
  request(on_global, every(2), 1);
  EXPECT_EQ(sectors(), (Counts{2, 1, 1}));
  request(on_global, every(32), 32);
  EXPECT_EQ(sectors(), (Counts{32, 32, 8}));
  warp.active = 0x8000'0F00;
  request(on_global, every(16), 8);
  EXPECT_EQ(sectors(), (Counts{3, 2, 2}));
}

TEST_F(Patches, AgreeWithSetsOnRandomRequestsOfDivergentWarps) {
  std::mt19937 random(1);
  std::set<uint64_t> words_seen;
  for (int round = 0; round < 60; ++round) {
    const uint32_t bytes = 1U << round % 5;
    warp.active = random() | 1U << round % kWarpSize;
    std::array<uint64_t, kWarpSize> at{};
    std::set<uint64_t> elements;
    std::set<uint64_t> asked;
    std::set<uint64_t> lines;
    std::array<std::set<uint64_t>, kWarpSize> words_in_bank;
    Count added = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      at[lane] = kArray + random() % (uint64_t{128} << round / 5) / bytes * bytes;
      if ((warp.active >> lane & 1) == 0) continue;
      elements.insert(at[lane]);
      asked.insert(at[lane] / 32);
      lines.insert(at[lane] / 128);
      words_in_bank[at[lane] / 4 % 32].insert(at[lane] / 4);
      for (uint64_t byte = at[lane]; byte < at[lane] + bytes; ++byte) {
        added += words_seen.insert(byte / 4).second ? 1 : 0;
      }
    }
    request(
        on_global, [&](unsigned lane) { return at[lane]; }, bytes);
    EXPECT_EQ(take({kSectors, kIdealSectors, kLines, kNewWords, kLanes}),
              (Counts{asked.size(), (elements.size() * bytes + 31) / 32, lines.size(), added,
                      Count(std::popcount(warp.active))}))
        << round;
    if (bytes > 4) continue;
    request(
        on_shared, [&](unsigned lane) { return at[lane] - kArray; }, bytes);
    const auto size = [](const std::set<uint64_t>& words) { return words.size(); };
    EXPECT_EQ(wavefronts(), (Counts{std::ranges::max(words_in_bank, {}, size).size(), 1})) << round;
  }
}

TEST_F(Patches, FindConflictsOfEveryDegree) {
  for (unsigned degree = 1; degree <= kWarpSize; ++degree) {
    request(
        on_shared, [=](unsigned lane) { return lane * (lane < degree ? 128 : 4); }, 4, kWrite);
    EXPECT_EQ(wavefronts(Op::store), (Counts{degree, 1}));
  }
  request(on_shared, every(132, 0));
  EXPECT_EQ(wavefronts(), (Counts{1, 1}));
}

TEST_F(Patches, FindWideConflictsOnlyAmongLanesThatAreServedTogether) {
  request(
      on_shared, [](unsigned lane) { return lane % 8 * 16 + lane / 8 * 1024; }, 16);
  EXPECT_EQ(wavefronts(), (Counts{4, 4}));
  request(
      on_shared, [](unsigned lane) { return lane / 8 * 16 + lane % 8 * 1024; }, 16);
  EXPECT_EQ(wavefronts(), (Counts{32, 4}));
  warp.active = 0x0000'FFFF;
  request(on_shared, every(16, 0), 8);
  EXPECT_EQ(wavefronts(), (Counts{2, 1}));
}

TEST_F(Patches, NumberTheLanesOfANarrowBlock) {
  warp = {.number = 3, .block_size = {4, 3, 16}};
  request(on_local, every(0, 64));
  EXPECT_EQ(take({kSectors, kIdealSectors}, Space::local), (Counts{4, 4}));
  request(on_local, every(8, 0), 8);
  EXPECT_EQ(take({kSectors, kIdealSectors}, Space::local), (Counts{64, 8}));
}

TEST_F(Patches, CountEachByteOnceAsReadAndOnceAsWritten) {
  request(on_global, every(8));
  request(on_global, every(8));
  EXPECT_EQ(news(), 32);
  request(on_global, every(4));
  EXPECT_EQ(news(), 16);
  request(on_global, every(4), 4, kWrite);
  EXPECT_EQ(news(Op::store), 32);
  request(on_global, every(4, kArray + 32), 4, kRead | kWrite);
  EXPECT_EQ(news(Op::atomic), 8);
}

TEST_F(Patches, NoteTheUsualStrideAndTheWidth) {
  request(on_global, every(4096), 8);
  request(
      on_global, [](unsigned lane) { return kArray - uint64_t{4096} * lane; }, 8);
  request(on_global, every(8), 8);
  warp.active = 1 << 5;
  request(on_global, every(4096), 8);
  EXPECT_EQ(site().stride, 4097);
  EXPECT_EQ(site().reach, 31 * 4096 + 1);
  EXPECT_EQ(site().access_bytes, 8);
  EXPECT_EQ(take({kRequests, kAtUsualStride, kAtUsualReach}), (Counts{4, 2, 2}));
}

TEST_F(Patches, CountRequestsInSomeBlocksAndBytesInAll) {
  trace->head.block_step = 5;
  warp.grid_size = {2, 3, 2};
  for (unsigned block = 0; block < 12; ++block) {
    warp.block = {block % 2, block / 2 % 3, block / 6};
    request(on_global, every(4, kArray + uint64_t{128} * block));
    request(on_shared, every(4, 0));
    request(on_local, every(0, 0));
  }
  EXPECT_EQ(site(Space::shared).counts[kRequests], 3);
  EXPECT_EQ(site(Space::local).counts[kRequests], 3);
  EXPECT_EQ(take({kRequests, kSectors, kNewWords}), (Counts{3, 12, 384}));
}

TEST_F(Patches, SeeBothSidesOfAnAsynchronousCopyButNoSourceOfZeros) {
  each_lane([&](unsigned lane) {
    return on_async_copy(trace.get(), pc, lane < 8 ? 0 : every(16)(lane), lane * 32, 16);
  });
  EXPECT_EQ(site(Space::shared, Op::store).counts[kWavefronts], 8);
  EXPECT_EQ(take({kRequests, kSectors, kNewWords}), (Counts{1, 12, 96}));
}

TEST_F(Patches, TakeEightRowsOfEachMatrix) {
  const auto load = [&](uint32_t matrices, uint32_t pitch) {
    each_lane([&](unsigned lane) {
      return on_matrix(trace.get(), pc, lane * pitch, 16, kRead, matrices, {});
    });
    return wavefronts();
  };
  EXPECT_EQ(load(4, 144), (Counts{4, 4}));
  EXPECT_EQ(load(4, 128), (Counts{32, 4}));
  EXPECT_EQ(load(2, 64), (Counts{8, 2}));
  EXPECT_EQ(load(1, 128), (Counts{8, 1}));
}

TEST_F(Patches, CountABulkCopyOnceForTheWarp) {
  constexpr uint32_t kMulticastMask = 0xF0000;
  each_lane([&](unsigned /*lane*/) {
    return on_bulk_load(trace.get(), pc, kArray + 112, 0, 0, kMulticastMask | 4096 / 16, 1);
  });
  EXPECT_EQ(take({kRequests, kSectors, kIdealSectors, kLines, kNewWords, kLanes}),
            (Counts{1, 129, 128, 33, 1024, 0}));
  warp.active = 1 << 7;
  each_lane([&](unsigned /*lane*/) { return on_bulk_store(trace.get(), pc, kArray, 0, 256 / 16); });
  EXPECT_EQ(news(Op::store), 64);
}

TEST_F(Patches, IgnorePrefetches) {
  request(on_global, every(4), 4, kRead | kPrefetch);
  EXPECT_EQ(site().key, 0);
}

TEST_F(Patches, FillHalfOfTheRegionsWithoutRunningOut) {
  for (const uint64_t stride : {1, 3, 8, 512, 4096}) {
    std::ranges::fill(regions, Region{});
    const uint64_t step = stride * kRegionBytes;
    for (uint64_t row = 0; row < 16; ++row)
      request(on_global, every(step, kArray + row * 32 * step));
    EXPECT_EQ(news(), 512) << stride;
  }
}

TEST_F(Patches, SayWhenATableIsFull) {
  trace->head.region_slots = 16;
  request(on_global, every(kRegionBytes));
  EXPECT_EQ(trace->head.regions_full, 1);
  EXPECT_EQ(trace->head.sites_full, 0);
  EXPECT_EQ(take({kSectors, kNewWords}), (Counts{32, 16}));
  for (SiteSlot& slot : trace->sites) slot.key = 1;
  request(on_global, every(4));
  EXPECT_EQ(trace->head.sites_full, 1);
}

}  // namespace
}  // namespace warpgauge::profile
