// The tensors that a kernel's arguments describe for TMA. Its copies cannot be counted, so each
// tensor is taken to be read or written whole.
#pragma once

#include <string_view>

#include "profile/capture.hpp"

namespace warpgauge::profile {

struct MappedTensor {
  Span span;
  std::uint64_t bytes = 0;  // of its elements, which may have gaps between them
  bool is_read = false;
  bool is_written = false;
};

// One for each address, and without its directions, which only a replay shows.
std::vector<MappedTensor> tensors_in(std::string_view arguments,
                                     const std::vector<Span>& allocations);

}  // namespace warpgauge::profile
