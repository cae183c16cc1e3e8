// Reading or writing a buffer over and over, tile by tile: its size decides which level answers.
#pragma once

#include <cstdint>

#include "warpgauge/kernel.hpp"

namespace warpgauge::kernels::sweep {

inline constexpr int kVectorBytes = 16;
inline constexpr int kTileBytes = 32 << 10;
inline constexpr int kTileVectors = kTileBytes / kVectorBytes;
inline constexpr int kThreads = 256;

// The cache operators of PTX, which __ldcg() and its like select.
enum class Hint { none, cg, cs, lu, cv, nc };

// A block takes `rounds` tiles in a row, from tile `block * spacing` on, wrapping around.
struct Route {
  std::uint32_t tiles;
  std::uint32_t rounds;
  std::uint32_t spacing;
};

// Parameters: data, one sum per block, route.
using Read = Kernel<const std::uint32_t*, std::uint32_t*, Route>;
Read read();
Read read_past_l1();
Read read_by_8_bytes();
// The same for one round, with the tile fetched by TMA. Last parameter: the bytes of each copy.
Kernel<const std::uint32_t*, std::uint32_t*, Route, std::uint32_t> read_by_tma();
// Word i of every tile becomes i * seed. Parameters: target, route, seed.
Kernel<std::uint32_t*, Route, std::uint32_t> write();

// Each tile that a block reads of the table is followed by so many of the stream.
inline constexpr int kStreamTilesPerTableTile = 2;
// Only the stream's loads carry the hint. Parameters: table, its tiles, stream, its tiles, one sum
// per block.
Kernel<const std::uint32_t*, std::uint32_t, const std::uint32_t*, std::uint32_t, std::uint32_t*>
read_table_and_stream(Hint hint);

}  // namespace warpgauge::kernels::sweep
