// The keys of a function's figures, each named once for both the writer and the reader.
#pragma once

#include <array>
#include <utility>

#include "code/resources.hpp"

namespace warpgauge::inspect {

inline constexpr int kJsonVersion = 1;

inline constexpr auto kFigureKeys =
    std::to_array<std::pair<const char*, code::Figure code::Resources::*>>({
        {"registers", &code::Resources::registers},
        {"stack_bytes", &code::Resources::stack_bytes},
        {"spill_store_bytes", &code::Resources::spill_store_bytes},
        {"spill_load_bytes", &code::Resources::spill_load_bytes},
        {"shared_bytes", &code::Resources::shared_bytes},
        {"frame_bytes", &code::Resources::frame_bytes},
        {"cumulative_stack_bytes", &code::Resources::cumulative_stack_bytes},
        {"local_bytes", &code::Resources::local_bytes},
        {"constant_bytes", &code::Resources::constant_bytes},
        {"barriers", &code::Resources::barriers},
        {"max_block_size", &code::Resources::max_block_size},
    });

inline constexpr auto kFlagKeys = std::to_array<std::pair<const char*, bool code::Resources::*>>({
    {"callees_use_stack", &code::Resources::callees_use_stack},
    {"spill_warning", &code::Resources::spill_warning},
    {"garbled", &code::Resources::garbled},
});

}  // namespace warpgauge::inspect
