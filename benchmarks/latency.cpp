#include "kernels/latency.hpp"

#include "catalogue.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks::latency {
namespace {

namespace kernel = kernels::latency;
using kernel::Ring;

constexpr std::uint32_t kOnChipRounds = 512;
constexpr Ring kOnChipRing{kernel::kOnChipNodes, kOnChipRounds, kernel::kOnChipNodes};
constexpr std::uint64_t kOnChipBytes = std::uint64_t{kernel::kOnChipNodes} * kWordBytes;
// A loop's counter, comparison and branch, and a few to spare; none is part of the chain.
constexpr int kLoopInstructions = 6;

// Not std::shuffle, whose result differs between standard libraries.
Words random_order(std::uint32_t nodes) {
  Words order = random_words(nodes, 1);
  for (std::uint32_t i = 0; i < nodes; ++i) {
    const std::uint32_t place = order[i] % (i + 1);
    order[i] = order[place];
    order[place] = i;
  }
  return order;
}

// One thread on each SM: their distances to L2 differ, and their mean does not depend on which SM
// a single block happens to get. They are far too few to queue behind each other.
Case chase(const Device& device, kernel::Chase chaser, const std::string& load, Ring ring,
           const Buffer& lines = nullptr) {
  const std::uint64_t chains = device.sm_count;
  const std::uint64_t hops = std::uint64_t{ring.rounds} * kernel::kHopsPerRound;
  const Buffer order = input(ring.nodes, [=] { return random_order(ring.nodes); });
  const Buffer ends = output(chains, [=] {
    const Words nodes = random_order(ring.nodes);
    return tabulate(chains, [&](std::uint64_t chain) {
      return nodes[(chain * ring.nodes / chains + ring.warm_hops + hops) % ring.nodes];
    });
  });
  Case spec{.launch = launch(chaser, {chains, 1}, order, lines, ends, cycle_counts(chains), ring),
            .work = {chains * hops, "access"},
            .code = {.holds = {{load, kernel::kHopsPerRound}},
                     .max_instructions = kernel::kHopsPerRound + kLoopInstructions}};
  if (lines) {
    const Shape shape{ring.nodes / kernel::kLinkThreads + 1, kernel::kLinkThreads};
    spec.setup = {launch(kernel::link_ring(), shape, order, lines, ring.nodes)};
  }
  return spec;
}

Buffer lines_of(const Ring& ring) {
  return scratch(std::uint64_t{ring.nodes} * kLineBytes / kWordBytes);
}

Case in_shared(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_shared(), "LDS", kOnChipRing);
  spec.placement.shared_bytes = at_least(kOnChipBytes);
  return spec;
}

Case in_local(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_local(), "LDL", kOnChipRing);
  spec.placement.local_bytes = at_least(kOnChipBytes);
  return spec;
}

Case in_local_by_index(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_local_by_index(), "LDL", kOnChipRing);
  spec.placement.local_bytes = at_least(kOnChipBytes);
  spec.code.max_instructions += kernel::kHopsPerRound;
  return spec;
}

Case in_l1(const Point& /*point*/, const Device& device) {
  Case spec =
      chase(device, kernel::chase_global(false), "LDG.64", kOnChipRing, lines_of(kOnChipRing));
  spec.code.lacks = {"LDG.STRONG"};
  return spec;
}

Case past_l1(const Device& device, const Ring& ring) {
  return chase(device, kernel::chase_global(true), "LDG.64.STRONG", ring, lines_of(ring));
}

// An eighth of L2, so that each of its partitions can hold the whole ring.
Case in_l2(const Point& /*point*/, const Device& device) {
  const auto nodes = static_cast<std::uint32_t>(std::bit_floor(device.l2_bytes / 8) / kLineBytes);
  return past_l1(device, {nodes, 63, 0});
}

// L2 is cold, and no thread gets as far as where the next began: every hop misses.
Case in_dram(const Point& /*point*/, const Device& device) {
  const auto nodes = static_cast<std::uint32_t>(bytes_beyond_l2(device, 2) / kLineBytes);
  const std::uint32_t rounds = std::min(32U, nodes / device.sm_count / kernel::kHopsPerRound);
  Case spec = past_l1(device, {nodes, rounds, 0});
  spec.cache = Cache::cold;
  return spec;
}

Experiment level(const char* name, const char* what, const Experiment::Definition& definition) {
  return Experiment("latency", std::string("How many cycles does a load take ") + what + "?")
      .axis("level", {name})
      .define(definition);
}

}  // namespace

std::vector<Experiment> experiments() {
  return {
      level("shared", "from shared memory", in_shared),
      level("local", "from local memory, when it hits L1", in_local),
      level("local_indexed", "from a local array, with its index arithmetic", in_local_by_index),
      level("l1", "from global memory, when it hits L1", in_l1),
      level("l2", "when it hits L2", in_l2),
      level("dram", "from DRAM", in_dram)};
}

}  // namespace warpgauge::benchmarks::latency
