// One function per question; findings.cpp holds the questions. Each throws Missing.
#pragma once

#include "findings/evidence.hpp"
#include "findings/findings.hpp"

namespace warpgauge::findings {

// private_data.cpp
Answer memory_spaces(Evidence& evidence);
Answer array_placement(Evidence& evidence);
Answer dynamic_index(Evidence& evidence);
Answer spill_cost(Evidence& evidence);
Answer kernel_parameters(Evidence& evidence);

// local_memory.cpp
Answer local_interleave(Evidence& evidence);
Answer local_divergence(Evidence& evidence);
Answer local_initialisation(Evidence& evidence);
Answer local_privacy(Evidence& evidence);
Answer local_reservation(Evidence& evidence);

// access_patterns.cpp
Answer shared_staging(Evidence& evidence);
Answer bank_conflicts(Evidence& evidence);
Answer uncoalesced_cost(Evidence& evidence);
Answer per_thread_lists(Evidence& evidence);
Answer broadcast_read(Evidence& evidence);

// waiting.cpp
Answer load_blocking(Evidence& evidence);
Answer store_blocking(Evidence& evidence);
Answer barrier_cost(Evidence& evidence);
Answer latency_hiding(Evidence& evidence);
Answer prefetch_gain(Evidence& evidence);

// levels.cpp
Answer latency_shared(Evidence& evidence);
Answer latency_local(Evidence& evidence);
Answer latency_l1(Evidence& evidence);
Answer latency_l2(Evidence& evidence);
Answer latency_l2_far(Evidence& evidence);
Answer latency_dram(Evidence& evidence);
Answer latency_constant(Evidence& evidence);
Answer latency_texture(Evidence& evidence);
Answer size_l1(Evidence& evidence);
Answer size_l2(Evidence& evidence);
Answer line_size(Evidence& evidence);
Answer sector_size(Evidence& evidence);
Answer bandwidth_shared(Evidence& evidence);
Answer bandwidth_l1(Evidence& evidence);
Answer bandwidth_l2(Evidence& evidence);
Answer bandwidth_dram(Evidence& evidence);

// cache_effects.cpp
Answer carveout_cost(Evidence& evidence);
Answer tlb_reach(Evidence& evidence);
Answer loaded_latency(Evidence& evidence);
Answer cache_hints(Evidence& evidence);
Answer l2_persistence(Evidence& evidence);

// other_paths.cpp
Answer cluster_memory(Evidence& evidence);
Answer tma_copy(Evidence& evidence);
Answer atomic_contention(Evidence& evidence);
Answer host_transfer(Evidence& evidence);

}  // namespace warpgauge::findings
