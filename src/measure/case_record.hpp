// Entering what the runner finds into a case's record.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/proofs.hpp"

namespace warpgauge::measure {

void fail(CaseRecord& record, const std::string& reason);
// A fault found earlier outranks it.
void skip(CaseRecord& record, const std::string& reason);
// A failed proof fails the case.
void note(CaseRecord& record, Verdict Proofs::*which, const char* name, Proof proof);

void warn_of_throttling(const std::vector<Sample>& samples, CaseRecord& record);
// Those of the sample's row.
std::map<std::string, double> counters_of(const Case& spec, const Device& device,
                                          const Sample& sample);

}  // namespace warpgauge::measure
