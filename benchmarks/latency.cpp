#include "kernels/latency.hpp"

#include "catalogue.hpp"
#include "ring.hpp"
#include "walk.hpp"

namespace warpgauge::benchmarks::latency {
namespace {

namespace kernel = kernels::latency;
using kernel::Ring;

constexpr std::uint64_t kOnChipBytes = std::uint64_t{kernel::kOnChipNodes} * kWordBytes;
constexpr std::uint64_t kTextureRowWords = 64;

// One thread on each SM: their distances to L2 differ, and their mean does not depend on which SM
// a single block happens to get. They are far too few to queue behind each other.
template <typename... More>
Case chase(const Device& device, kernel::ChaseWith<More...> chaser, const std::string& hop,
           Ring ring,
           const std::function<Words(std::uint64_t chains, std::uint64_t hops)>& reference = {},
           const detail::Passed<More>&... more) {
  const std::uint64_t chains = device.sm_count;
  const std::uint64_t hops = std::uint64_t{ring.rounds} * kernel::kHopsPerRound;
  const RingBuffers buffers{ring.nodes};
  const Buffer ends = output(chains, [=] {
    const std::uint64_t all_hops = ring.warm_hops + hops;
    return reference ? reference(chains, all_hops) : ring_ends(ring.nodes, chains, all_hops);
  });
  return {.setup = {buffers.link()},
          .launch = launch(chaser, {chains, 1}, buffers.order, buffers.lines, ends,
                           cycle_counts(chains), ring, more...),
          .work = {chains * hops, "access"},
          .code = {.holds = {{hop, kernel::kHopsPerRound}},
                   .max_instructions = kernel::kHopsPerRound + kLoopInstructions}};
}

Ring on_chip_ring(const Device& device, std::uint32_t rounds = 512) {
  return {kernel::kOnChipNodes, shortened(device, rounds), kernel::kOnChipNodes};
}

Case in_registers(const Point& /*point*/, const Device& device) {
  const auto reference = [](std::uint64_t chains, std::uint64_t hops) {
    std::uint32_t factor = 1;
    std::uint32_t addend = 0;
    for (std::uint64_t hop = 0; hop < hops; ++hop) {
      factor *= kernel::kOnChipNodes;
      addend = addend * kernel::kOnChipNodes + 1;
    }
    Words ends = ring_ends(kernel::kOnChipNodes, chains, 0);
    for (std::uint32_t& x : ends) x = x * factor + addend;
    return ends;
  };
  return chase(device, kernel::chase_registers(), "IMAD", on_chip_ring(device, 2048), reference);
}

Case in_shared(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_shared(), "LDS", on_chip_ring(device));
  spec.placement.shared_bytes = at_least(kOnChipBytes);
  return spec;
}

Case in_local(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_local(), "LDL", on_chip_ring(device));
  spec.placement.local_bytes = at_least(kOnChipBytes);
  return spec;
}

Case in_local_by_index(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_local_by_index(), "LDL", on_chip_ring(device));
  spec.placement.local_bytes = at_least(kOnChipBytes);
  spec.code.max_instructions += kernel::kHopsPerRound;
  return spec;
}

Case in_l1(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_global(false), "LDG.64", on_chip_ring(device));
  spec.code.lacks = {"LDG.STRONG"};
  spec.predictions = {predict(Counter::l1_hit_rate, 1)};
  return spec;
}

// For each node, `scale` times the next; in a row as long as a texture's must be.
Buffer successors(std::uint32_t scale) {
  return input(kTextureRowWords, [=] {
    const Words order = random_order(kernel::kOnChipNodes);
    Words next(kTextureRowWords);
    for (std::size_t i = 0; i < order.size(); ++i)
      next[order[i]] = scale * order[(i + 1) % order.size()];
    return next;
  });
}

Case in_constant(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_constant(), "LDC", on_chip_ring(device));
  spec.setup.push_back(launch(kernel::fill_constant, successors(kWordBytes)));
  return spec;
}

Case in_texture(const Point& /*point*/, const Device& device) {
  Case spec = chase(device, kernel::chase_texture(), "TLD", on_chip_ring(device, 256), {},
                    TextureView{successors(1), kTextureRowWords});
  spec.code.max_instructions += kernel::kHopsPerRound;  // the second coordinate may be set anew
  return spec;
}

Case past_l1(const Device& device, const Ring& ring) {
  return chase(device, kernel::chase_global(true), "LDG.64.STRONG", ring);
}

Case in_l2(const Point& /*point*/, const Device& device) {
  Case spec = past_l1(device, {nodes_in_l2(device), 63, 0});
  // The L2 hit rate of so few accesses is good to about a tenth, and can come out above 1. That
  // DRAM stays idle is the sharp test.
  spec.predictions = {predict(Counter::l1_hit_rate, 0, 1), predict(Counter::l2_hit_rate, 1, 3),
                      predict(Counter::dram_read_bytes, 0, spec.work.count * kSectorBytes)};
  return spec;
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
  return Experiment("latency",
                    std::string("How many cycles does a value take to come ") + what + "?")
      .axis("level", {name})
      .define(definition);
}

}  // namespace

std::vector<Experiment> experiments() {
  return {
      level("registers", "from a register, through a multiply-add", in_registers),
      level("shared", "from shared memory", in_shared),
      level("local", "from local memory, when it hits L1", in_local),
      level("local_indexed", "from a local array, with its index arithmetic", in_local_by_index),
      level("l1", "from global memory, when it hits L1", in_l1),
      level("l2", "from L2", in_l2),
      level("dram", "from DRAM", in_dram),
      level("constant", "from constant memory, by a run-time index", in_constant),
      level("texture", "from a texture, when it hits L1", in_texture)};
}

}  // namespace warpgauge::benchmarks::latency
