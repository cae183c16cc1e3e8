#include "findings/findings.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "findings/answers.hpp"
#include "text/suggestion.hpp"

namespace warpgauge::findings {
namespace {

struct Question {
  const char* id;
  const char* text;
  Answer (*answer)(Evidence&);
  const char* unit;
  const char* families;  // whose cases it needs
  const char* kernel;
};

constexpr std::array<Question, 45> kQuestions{{
    {"memory-spaces", "Register, local, shared or global: how far apart are they?", memory_spaces,
     "ratio", "placement latency", "placement"},
    {"array-placement", "When does a variable or an array leave the registers?", array_placement,
     "words", "frame", "frame"},
    {"dynamic-index", "Where should a dynamically indexed array live?", dynamic_index, "ratio",
     "placement", "placement"},
    {"spill-cost", "What do spills cost, and when is more occupancy worth them?", spill_cost,
     "ratio", "spill", "spill"},
    {"local-interleave-bytes",
     "Is a 64-bit local value interleaved across lanes as one unit or as two 32-bit words?",
     local_interleave, "bytes", "layout", "layout"},
    {"local-divergence", "What if lanes use different indices into a local array?",
     local_divergence, "ratio", "coalescing", "coalescing"},
    {"local-initialisation",
     "Local and shared memory must be stored to before they are read. What does an initialiser "
     "cost?",
     local_initialisation, "ratio", "table", "table"},
    {"local-privacy", "Can the host, or another thread, reach local memory?", local_privacy,
     "addresses", "privacy", "frame"},
    {"local-reservation", "How much device memory does a large frame take?", local_reservation,
     "bytes", "reservation", "frame"},
    {"kernel-parameters", "Where do a kernel's arguments live?", kernel_parameters, "bytes",
     "parameters", "table"},
    {"shared-staging", "Is going through shared memory faster than through a register?",
     shared_staging, "ratio", "staging", "staging"},
    {"bank-conflicts", "What does an n-way bank conflict cost?", bank_conflicts, "ratio", "banks",
     "banks"},
    {"load-blocking", "Does a load stall when issued or when first used?", load_blocking, "cycles",
     "blocking", "blocking"},
    {"store-blocking", "Do stores block?", store_blocking, "cycles", "blocking", "blocking"},
    {"barrier-cost", "What does __syncthreads cost, and does it wait for loads in flight?",
     barrier_cost, "cycles", "barrier", "blocking"},
    {"latency-hiding", "How many warps, or loads in flight per thread, saturate DRAM?",
     latency_hiding, "bytes", "hiding latency", "hiding"},
    {"prefetch-gain", "When does double buffering pay, given the occupancy it costs?",
     prefetch_gain, "ratio", "prefetch", "prefetch"},
    {"uncoalesced-cost", "What does a stride or a misalignment cost?", uncoalesced_cost, "ratio",
     "coalescing", "coalescing"},
    {"per-thread-lists", "Each thread walks its own list: which layout?", per_thread_lists, "ratio",
     "lists", "lists"},
    {"broadcast-read", "All threads read the same sequence: from where?", broadcast_read, "ratio",
     "broadcast", "broadcast"},
    {"latency-shared", "How long does shared memory take?", latency_shared, "cycles", "latency",
     "latency"},
    {"latency-local", "How long does indexing a local array take?", latency_local, "cycles",
     "latency", "latency"},
    {"latency-l1", "How long does an L1 hit take?", latency_l1, "cycles", "latency", "latency"},
    {"latency-l2", "How long does an L2 hit take?", latency_l2, "cycles", "latency", "latency"},
    {"latency-l2-far", "How long does the far part of L2 take?", latency_l2_far, "cycles",
     "curve latency", "rings"},
    {"latency-dram", "How long does DRAM take?", latency_dram, "cycles", "latency", "latency"},
    {"latency-constant", "How long does constant memory take?", latency_constant, "cycles",
     "latency", "latency"},
    {"latency-texture", "How long does a texture take?", latency_texture, "cycles", "latency",
     "latency"},
    {"size-l1", "How much does L1 hold?", size_l1, "bytes", "curve latency", "rings"},
    {"size-l2", "How much does L2 hold?", size_l2, "bytes", "curve latency", "rings"},
    {"line-size", "How large is a cache line?", line_size, "bytes", "granule", "rings"},
    {"sector-size", "How much does a miss fetch?", sector_size, "bytes", "granule", "rings"},
    {"bandwidth-shared", "How fast is shared memory?", bandwidth_shared, "GB/s", "bandwidth dram",
     "banks"},
    {"bandwidth-l1", "How fast is L1?", bandwidth_l1, "GB/s", "bandwidth dram", "sweep"},
    {"bandwidth-l2", "How fast is L2?", bandwidth_l2, "GB/s", "bandwidth dram", "sweep"},
    {"bandwidth-dram", "How fast is DRAM?", bandwidth_dram, "GB/s", "dram", "dram"},
    {"carveout-cost", "What does shared memory take from L1?", carveout_cost, "bytes",
     "carveout curve latency", "rings"},
    {"tlb-reach", "How far can accesses spread before address translation slows them?", tlb_reach,
     "bytes", "tlb", "rings"},
    {"loaded-latency", "How long does DRAM take while it is busy?", loaded_latency, "cycles",
     "loaded", "rings"},
    {"cache-hints", "Do hints on a stream's loads keep a table in the cache?", cache_hints, "ratio",
     "hints", "sweep"},
    {"l2-persistence", "What does a persisting window in L2 gain?", l2_persistence, "ratio",
     "persistence", "sweep"},
    {"cluster-memory", "What does another block's shared memory cost?", cluster_memory, "cycles",
     "cluster latency bandwidth", "cluster"},
    {"tma-copy", "What does a bulk copy by TMA cost?", tma_copy, "cycles", "tma latency", "sweep"},
    {"atomic-contention", "What do atomics cost when threads share a word?", atomic_contention,
     "ratio", "atomics", "atomics"},
    {"host-transfer", "How fast is a copy to or from the host?", host_transfer, "GB/s", "host",
     "dram_vendor"},
}};

Finding ask(const Question& question, const Result& result) {
  Finding finding{question.id, question.text, question.unit,
                  fmt::format("kernels/{}.cu", question.kernel)};
  try {
    Evidence evidence(result);
    finding.answer = question.answer(evidence);
    finding.cases = evidence.cited();
    if (const std::string caveat = evidence.caveat(); !caveat.empty())
      finding.answer->sentences.push_back(caveat);
  } catch (const Unclear& shape) {
    finding.missing = fmt::format("The measurements show no clear knee: {}.", shape.what());
  } catch (const Missing& lack) {
    finding.missing =
        fmt::format("This file cannot say: {}. Measure it with `warpgauge run {} -o FILE`.",
                    lack.what(), question.families);
  }
  return finding;
}

}  // namespace

std::vector<Finding> explain(const Result& result, const std::vector<std::string>& ids) {
  std::vector<std::string> known;
  std::ranges::transform(kQuestions, std::back_inserter(known), &Question::id);
  std::vector<Finding> findings;
  for (const std::string& id : ids.empty() ? known : ids) {
    const auto place = std::ranges::find(known, id);
    if (place == known.end()) {
      throw std::runtime_error(fmt::format("there is no finding '{}'{}; there are {}", id,
                                           did_you_mean(id, known), fmt::join(known, ", ")));
    }
    findings.push_back(ask(kQuestions.at(place - known.begin()), result));
  }
  return findings;
}

}  // namespace warpgauge::findings
