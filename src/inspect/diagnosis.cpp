#include "inspect/diagnosis.hpp"

#include <set>

namespace warpgauge::inspect {
namespace {

using code::Cause;

// Each spill slot is stored at least once, so a frame that is larger than all spill stores holds
// something else too, unless the difference is padding.
bool frame_exceeds_spills(const code::Resources& function) {
  constexpr std::int64_t kPadding = 16;
  const std::int64_t stores = *function.spill_store_bytes;
  return function.frame_bytes > (stores == 0 ? 0 : stores + kPadding);
}

}  // namespace

std::vector<Cause> diagnose(const code::Resources& function) {
  std::set<Cause> causes;
  if (function.spill_store_bytes > 0 || function.spill_load_bytes > 0 || function.spill_warning) {
    causes.insert(Cause::spill);
  }
  if (function.unbounded_stack == true || function.callees_use_stack ||
      (function.frame_bytes && function.cumulative_stack_bytes > function.frame_bytes)) {
    causes.insert(Cause::call_stack);
  }
  if (function.sites) {
    for (const code::Site& site : *function.sites) causes.insert(site.cause);
    // Machine code reaches an array through a generic pointer too, with no local load or store.
    if (causes.empty() && function.frame_bytes > 0) causes.insert(Cause::local_array);
  } else if (function.spill_store_bytes && frame_exceeds_spills(function)) {
    causes.insert(Cause::local_array);
  }
  if (causes.empty() && function.deepest_stack() > 0) causes.insert(Cause::unknown);
  return {causes.begin(), causes.end()};
}

std::string_view remedy_for(Cause cause) {
  switch (cause) {
    case Cause::spill:
      return "More values are live than the register budget holds. Raise the budget "
             "(__launch_bounds__, __maxnreg__, -maxrregcount), keep fewer values live (unroll "
             "less, recompute), or with CUDA 13 spill to shared memory (.pragma "
             "\"enable_smem_spilling\"). A function that is not inlined also spills the registers "
             "that it saves for its caller: inline it.";
    case Cause::local_array:
      return "An array is indexed at run time or has its address taken, so more registers will "
             "not help. Make every index a compile-time constant (#pragma unroll, and select "
             "instead of indexing), or move the array to shared memory. sinf, cosf and tanf bring "
             "such an array for huge arguments, and -G puts all variables there.";
    case Cause::call_stack:
      return "Functions that are not inlined take frames or arguments on the stack. Inline them "
             "(__forceinline__, or -dlto with -rdc), turn recursion into a loop, and keep printf "
             "and assert out of release builds. Where the depth is unbounded, set "
             "cudaLimitStackSize.";
    case Cause::unknown:
      break;
  }
  return "The input does not tell spills from arrays. Inspect the log of a build with -Xptxas -v, "
         "or a binary from CUDA 13 with --disassemble.";
}

AccessCounts count_accesses(const std::vector<code::Site>& sites) {
  AccessCounts counts;
  for (const code::Site& site : sites) {
    counts.loads += site.loads;
    counts.stores += site.stores;
    if (!site.in_loop) continue;
    counts.loads_in_loops += site.loads;
    counts.stores_in_loops += site.stores;
  }
  return counts;
}

}  // namespace warpgauge::inspect
