// What a log or a binary says about one compiled function.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge::code {

// Empty where the input does not say.
using Figure = std::optional<std::int64_t>;

// From sm_80 on, the driver adds this to every block. Some tools count it as the kernel's own.
inline constexpr std::int64_t kReservedSharedBytes = 1024;

// Why a function touches local memory.
enum class Cause { spill, local_array, call_stack, unknown };

// The local loads and stores that have a source line, a cause and a place in common.
struct Site {
  std::string file;  // empty without -lineinfo
  std::int64_t line = 0;
  Cause cause = Cause::unknown;
  bool in_loop = false;
  std::int64_t loads = 0;
  std::int64_t stores = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): generated code
  auto operator<=>(const Site&) const = default;
};

struct Resources {
  std::string symbol;
  std::string arch;  // "sm_90a"; empty if unknown
  std::string file;  // the input that it was found in
  bool is_kernel = true;
  Figure registers;
  Figure
      stack_bytes;  // the last tool's word: ptxas gives the frame, later ones the cumulative size
  Figure frame_bytes;
  Figure cumulative_stack_bytes;  // with the frames of what it calls
  Figure spill_store_bytes;
  Figure spill_load_bytes;
  Figure shared_bytes;  // static
  Figure local_bytes;   // "lmem", which toolkits used before there was a stack
  Figure constant_bytes;
  Figure barriers;
  Figure max_block_size;                // from launch bounds
  std::optional<bool> unbounded_stack;  // recursion, or a call through a pointer
  bool callees_use_stack = false;
  bool spill_warning = false;
  bool garbled = false;                    // the log has figures that cannot be told from another's
  std::optional<std::vector<Site>> sites;  // known from machine code

  // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): generated code
  auto operator<=>(const Resources&) const = default;

  // All the local memory that a thread is known to need.
  [[nodiscard]] Figure deepest_stack() const {
    const Figure stack = std::max({stack_bytes, frame_bytes, cumulative_stack_bytes});
    return local_bytes > 0 ? stack.value_or(0) + *local_bytes : stack;
  }
};

struct Inventory {
  std::vector<Resources> functions;
  std::vector<std::string> warnings;
};

}  // namespace warpgauge::code
