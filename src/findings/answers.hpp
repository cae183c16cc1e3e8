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

}  // namespace warpgauge::findings
