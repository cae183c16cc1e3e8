// Device memory that is reused from case to case.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "measure/cuda.hpp"

namespace warpgauge::measure {

// Freeing gigabytes slows DRAM down for a while afterwards, in the next case's samples; so nothing
// is freed until memory runs out. Only exact sizes are reused, which lets compute-sanitizer still
// see an access one word past a buffer.
class MemoryPool {
 public:
  using Lease = std::shared_ptr<std::uint32_t>;

  // Under WSL, or where the GPU shares the host's memory, an allocation beyond what was free may
  // succeed and then be slow. So the pool refuses it by itself.
  explicit MemoryPool(std::uint64_t free_bytes) : most_words_(free_bytes / sizeof(std::uint32_t)) {}

  Lease take(std::uint64_t words) {
    std::uint64_t held = 0;
    for (const Block& block : blocks_) {
      if (block.words == words && block.idle()) return block.memory;
      held += block.words;
    }
    if (held + words > most_words_)
      throw CudaError(cudaErrorMemoryAllocation, "allocating device memory");
    return blocks_.emplace_back(Block{words, allocate_words(words)}).memory;
  }

  // Whether there was anything to free.
  bool free_idle() {
    return std::erase_if(blocks_, [](const Block& block) { return block.idle(); }) > 0;
  }

 private:
  struct Block {
    std::uint64_t words;
    Lease memory;
    [[nodiscard]] bool idle() const { return memory.use_count() == 1; }
  };
  std::uint64_t most_words_;
  std::vector<Block> blocks_;
};

}  // namespace warpgauge::measure
