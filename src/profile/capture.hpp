// One launch, with all that it takes to make it again in another process.
#pragma once

#include "profile/collected.hpp"

namespace warpgauge::profile {

struct Span {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;

  [[nodiscard]] std::uint64_t end() const { return address + bytes; }
  auto operator<=>(const Span&) const = default;
};

// The memory from one pointer to the next one, or to the end of its allocation.
struct Piece {
  Span span;
  Blob copy;                  // of its beginning, if there was no room for all of it
  std::uint64_t lead_in = 0;  // the bytes before its last pointer, which may be another array's
  std::string variable;       // its name, if it is one of the module's, whose addresses change
};

struct Capture {
  Shape shape;
  unsigned dynamic_shared_bytes = 0;
  std::array<unsigned, 3> cluster{};  // all 0 unless the launch sets it
  int cluster_policy = 0;
  bool cooperative = false;
  int carveout = -1;
  std::uint64_t stack_limit = 0;
  Blob cubin;
  Blob arguments;
  std::vector<std::uint64_t> argument_offsets;
  std::vector<Span> allocations;
  std::vector<Piece> pieces;

  [[nodiscard]] bool is_whole() const {
    return std::ranges::all_of(
        pieces, [](const Piece& piece) { return piece.copy.bytes == piece.span.bytes; });
  }
};

}  // namespace warpgauge::profile
