#include "measure/offline.hpp"

#include "code/check.hpp"
#include "code/names.hpp"
#include "warpgauge/hardware.hpp"

namespace warpgauge::measure {
namespace {

// A definition needs a device. Its sizes choose buffers and grids, which are not used here.
Device stand_in(int arch) {
  return {.code_arch = arch,
          .sm_count = 64,
          .max_threads_per_sm = max_threads_per_sm(arch),
          .shared_bytes_per_sm = 228 << 10,
          .l2_bytes = 32 << 20,
          .free_memory_bytes = std::uint64_t{16} << 30};
}

}  // namespace

std::set<int> architectures_in(CodeCatalogue catalogue) {
  std::set<int> architectures;
  for (const CodeFacts& facts : catalogue) architectures.insert(facts.arch);
  return architectures;
}

Proof prove_code_for(const Entry& entry, int arch, CodeCatalogue catalogue) try {
  const Case spec = entry.define(stand_in(arch));
  if (spec.launch.routine) return {Verdict::not_applicable, "a vendor's routine"};
  const auto prove = [&](const Launch& launch, const CodeExpectation& expected) {
    const std::string kernel = code::kernel_name_of_tag(launch.kernel.tag);
    return prove_code(expected, code::find_facts(catalogue, kernel, arch));
  };
  for (const Variant& variant : spec.variants) {
    if (Proof proof = prove(variant.launch, variant.code); proof.verdict != Verdict::passed) {
      return proof;
    }
  }
  return prove(spec.launch, spec.code);
} catch (const Unsupported& reason) {
  return {Verdict::not_applicable, reason.what()};
} catch (const std::exception& error) {
  return Proof::from({error.what()});
}

}  // namespace warpgauge::measure
