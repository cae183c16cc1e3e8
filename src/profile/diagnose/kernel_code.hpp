// A replayed kernel's machine code.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "sass/cubin_elf.hpp"
#include "sass/data_flow.hpp"
#include "sass/listing.hpp"
#include "warpgauge/profile.hpp"

namespace warpgauge::profile {

class KernelCode {
 public:
  KernelCode(sass::Function function, sass::ElfFunction facts, bool marks_spills);
  KernelCode(const KernelCode&) = delete;
  KernelCode& operator=(const KernelCode&) = delete;

  [[nodiscard]] const sass::DataFlow& flow() const { return flow_; }
  [[nodiscard]] const sass::Function& function() const { return function_; }
  [[nodiscard]] std::uint64_t frame_bytes() const { return facts_.frame_bytes.value_or(0); }
  // Null unless it is a memory instruction.
  [[nodiscard]] const sass::MemoryInstruction* access_at(std::uint64_t address) const;
  [[nodiscard]] Place place_of(std::uint64_t address) const;
  [[nodiscard]] std::optional<LocalUse> local_use_at(std::uint64_t address) const;
  // The stores with which it copies an argument to local memory.
  [[nodiscard]] std::set<std::uint64_t> argument_copies() const;
  // The opcodes that reach global memory in a way that the counts at these addresses do not show.
  [[nodiscard]] std::vector<std::string> unseen(const std::set<std::uint64_t>& counted) const;
  // By TMA, and never in the mode for convolutions, whose tensor maps we cannot read.
  [[nodiscard]] bool copies_tiles() const;
  // Their handles mean nothing in another process.
  [[nodiscard]] bool uses_textures() const;

 private:
  sass::Function function_;
  sass::ElfFunction facts_;
  bool marks_spills_;
  sass::DataFlow flow_{function_, facts_.spill_addresses};
};

// By symbol. Throws std::runtime_error, with the cause, if the cubin cannot be disassembled.
std::map<std::string, KernelCode> read_kernel_code(std::string_view cubin,
                                                   const std::set<std::string>& symbols);

}  // namespace warpgauge::profile
