#include "inspect/accesses.hpp"

#include <map>
#include <span>

#include "code/text.hpp"

namespace warpgauge::inspect {
namespace {

using code::Cause;
using code::Instruction;

bool is_local_load(const Instruction& access) { return code::before(access.opcode, ".") == "LDL"; }
bool is_local_store(const Instruction& access) { return code::before(access.opcode, ".") == "STL"; }

std::int64_t bytes_moved(const Instruction& access) {
  for (const int bits : {256, 128, 64, 16, 8}) {
    if (code::contains(access.opcode, std::to_string(bits))) return bits / 8;
  }
  return 4;
}

// R1 is the stack pointer, and a spill's slot is at a fixed distance from it.
bool is_at_fixed_slot(const Instruction& access) {
  return code::contains(access.operands, "[R1]") || code::contains(access.operands, "[R1+0x") ||
         code::contains(access.operands, "[R1+-0x");
}

// A function that is called stores the registers that it must preserve, and loads each back from
// its slot. ptxas counts those as spills, but does not mark them.
void add_register_saves(std::span<const Instruction> callee, std::set<std::uint64_t>& spills) {
  std::map<std::string_view, std::vector<const Instruction*>> by_slot;
  for (const Instruction& access : callee) {
    if ((is_local_load(access) || is_local_store(access)) && is_at_fixed_slot(access)) {
      by_slot[code::before(code::after(access.operands, "["), "]")].push_back(&access);
    }
  }
  const auto register_of = [](const Instruction* access) {
    return is_local_load(*access) ? code::before(access->operands, ",")
                                  : code::before(code::after(access->operands, ", "), ".");
  };
  for (const auto& [slot, accesses] : by_slot) {
    const Instruction* save = accesses.front();
    const auto restores = [&](const Instruction* access) {
      return is_local_load(*access) && register_of(access) == register_of(save);
    };
    if (accesses.size() > 1 && is_local_store(*save) &&
        std::all_of(accesses.begin() + 1, accesses.end(), restores)) {
      for (const Instruction* access : accesses) spills.insert(access->address);
    }
  }
}

// One function's share of the code, which may hold its callees too.
struct Part {
  const code::Function& code;
  const std::vector<bool>& in_loop;
  std::set<std::uint64_t> spills;
  bool spills_are_marked;
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::span<const Instruction> own() const {
    return std::span(code.instructions).subspan(begin, end - begin);
  }

  [[nodiscard]] bool is_spill(const Instruction& access) const {
    return spills.contains(access.address);
  }

  // What is stored and never loaded is there for a callee to read, like the arguments of printf.
  [[nodiscard]] bool only_passes_arguments() const {
    return std::ranges::any_of(own(), [](auto& i) { return i.opcode.starts_with("CALL"); }) &&
           std::ranges::none_of(own(), [&](auto& i) { return is_local_load(i) && !is_spill(i); });
  }

  [[nodiscard]] Cause cause_of(const Instruction& access, bool arguments) const {
    if (is_spill(access)) return Cause::spill;
    if (arguments) return Cause::call_stack;
    return spills_are_marked || !is_at_fixed_slot(access) ? Cause::local_array : Cause::unknown;
  }

  void describe(code::Resources& function) {
    if (!function.is_kernel) add_register_saves(own(), spills);
    const bool arguments = only_passes_arguments();
    std::map<code::Site, std::pair<std::int64_t, std::int64_t>> counts;
    std::int64_t spill_loads = 0;
    std::int64_t spill_stores = 0;
    bool spills_known = true;
    for (std::size_t i = begin; i < end; ++i) {
      const Instruction& access = code.instructions[i];
      const bool is_load = is_local_load(access);
      if (!is_load && !is_local_store(access)) continue;
      const Cause cause = cause_of(access, arguments);
      auto& [loads, stores] =
          counts[{access.line > 0 ? code.files[access.file] : "", access.line, cause, in_loop[i]}];
      ++(is_load ? loads : stores);
      if (cause == Cause::spill) (is_load ? spill_loads : spill_stores) += bytes_moved(access);
      spills_known &= cause != Cause::unknown;
    }
    function.sites.emplace();
    for (const auto& [site, count] : counts) {
      code::Site& added = function.sites->emplace_back(site);
      std::tie(added.loads, added.stores) = count;
    }
    if (!spills_known) return;
    function.spill_load_bytes = spill_loads;
    function.spill_store_bytes = spill_stores;
  }
};

}  // namespace

std::vector<code::Resources> add_accesses(code::Resources& function, const code::Function& code,
                                          const code::Cubin& cubin) {
  const code::ElfFunction& elf = cubin.elf.at(function.symbol);
  const code::Repetition repetition = code::repetition_in(code.instructions);
  Part part{code, repetition.in_loop,      elf.spill_addresses, cubin.marks_spills,
            0,    code.instructions.size()};

  std::vector<code::Resources> callees;
  for (auto callee = elf.callees.end(); callee != elf.callees.begin();) {
    const auto& [address, symbol] = *--callee;
    part.begin = std::ranges::lower_bound(code.instructions, address, {}, &Instruction::address) -
                 code.instructions.begin();
    // Its frame is part of the caller's, or of no fixed size.
    code::Resources found{.symbol = symbol, .arch = function.arch, .is_kernel = false};
    part.describe(found);
    if (!found.sites->empty()) callees.push_back(std::move(found));
    if (std::ranges::count(repetition.reentered, address) > 0) function.unbounded_stack = true;
    part.end = part.begin;
  }
  part.begin = 0;
  part.describe(function);
  function.callees_use_stack = !callees.empty();
  return callees;
}

}  // namespace warpgauge::inspect
