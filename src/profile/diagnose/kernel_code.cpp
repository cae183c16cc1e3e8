#include "profile/diagnose/kernel_code.hpp"

#include <algorithm>
#include <ranges>

#include "base/process/child_process.hpp"
#include "sass/argument_copies.hpp"
#include "sass/external/disassembler.hpp"
#include "sass/text.hpp"

namespace warpgauge::profile {
namespace {

bool begins_with_any(const sass::Instruction& instruction,
                     std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(
      starts, [&](std::string_view start) { return instruction.opcode.starts_with(start); });
}

bool is_texture_access(const sass::Instruction& instruction) {
  return begins_with_any(instruction, {"TEX", "TLD", "TXD", "SULD", "SUST", "SUATOM", "SURED"});
}

}  // namespace

KernelCode::KernelCode(sass::Function function, sass::ElfFunction facts, bool marks_spills)
    : function_(std::move(function)), facts_(std::move(facts)), marks_spills_(marks_spills) {}

const sass::MemoryInstruction* KernelCode::access_at(std::uint64_t address) const {
  const auto& all = flow_.accesses();
  const auto found = std::ranges::lower_bound(all, address, {}, &sass::MemoryInstruction::address);
  return found != all.end() && found->address == address ? &*found : nullptr;
}

Place KernelCode::place_of(std::uint64_t address) const {
  const auto& all = function_.instructions;
  const auto found = std::ranges::lower_bound(all, address, {}, &sass::Instruction::address);
  Place place{.address = address};
  if (found == all.end() || found->address != address) return place;
  place.instruction = found->opcode;
  if (found->line > 0) {
    place.file = function_.files.at(found->file);
    place.line = found->line;
  }
  return place;
}

std::optional<LocalUse> KernelCode::local_use_at(std::uint64_t address) const {
  if (!marks_spills_) return {};
  return facts_.spill_addresses.contains(address) ? LocalUse::spill : LocalUse::array;
}

std::set<std::uint64_t> KernelCode::argument_copies() const {
  return sass::find_argument_copies(function_.instructions, facts_).stores;
}

std::vector<std::string> KernelCode::unseen(const std::set<std::uint64_t>& counted) const {
  std::set<std::string> opcodes;
  for (const sass::Instruction& each : function_.instructions) {
    if (is_texture_access(each) ||
        begins_with_any(each, {"UTMALDG", "UTMASTG", "UTMAREDG", "UBLKRED"})) {
      opcodes.emplace(sass::before(each.opcode, "."));
    }
  }
  // Only a count shows that this Sanitizer reports bulk copies in a direction.
  for (const std::string_view copy : {"UBLKCP.S.G", "UBLKCP.G.S"}) {
    auto copies = function_.instructions | std::views::filter([&](const sass::Instruction& each) {
                    return each.opcode.starts_with(copy);
                  });
    const auto is_counted = [&](const auto& each) { return counted.contains(each.address); };
    if (!copies.empty() && std::ranges::none_of(copies, is_counted)) opcodes.emplace("UBLKCP");
  }
  return {opcodes.begin(), opcodes.end()};
}

bool KernelCode::copies_tiles() const {
  const auto has = [&](std::string_view text) {
    return std::ranges::any_of(function_.instructions, [&](const sass::Instruction& each) {
      return sass::contains(each.opcode, text);
    });
  };
  return (has("UTMALDG") || has("UTMASTG")) && !has("IM2COL");
}

bool KernelCode::uses_textures() const {
  return std::ranges::any_of(function_.instructions, is_texture_access);
}

std::map<std::string, KernelCode> read_kernel_code(std::string_view cubin,
                                                   const std::set<std::string>& symbols) {
  if (!has_disassembler()) {
    throw std::runtime_error(
        "nvdisasm was not found; `python3 -m pip install nvidia-cuda-nvdisasm` installs it");
  }
  const sass::CubinElf elf = sass::read_cubin_elf(cubin);
  std::vector<std::int64_t> indices;
  for (const auto& [symbol, function] : elf.functions) {
    if (symbols.contains(symbol)) indices.push_back(function.index);
  }
  std::map<std::string, KernelCode> found;
  if (indices.empty()) return found;
  const MemoryFile file;
  write_all(file.number(), cubin);
  for (auto& [symbol, function] : code_of(file.path(), indices, Lines::users)) {
    if (!symbols.contains(symbol) || !elf.functions.contains(symbol)) continue;
    found.try_emplace(symbol, std::move(function), elf.functions.at(symbol), elf.marks_spills);
  }
  return found;
}

}  // namespace warpgauge::profile
