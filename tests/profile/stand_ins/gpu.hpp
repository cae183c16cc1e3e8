// What the stand-ins for the program, the driver, CUPTI and the Sanitizer share. The driver has it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace warpgauge::stand_in {

inline constexpr std::size_t kTensorBytes = 32 << 20;

// A memory instruction, which each thread executes once.
struct Access {
  std::array<char, 16> opcode{};  // as in SASS
  std::uint64_t offset = 0;       // in the kernel's code
  std::uint32_t bytes = 0;
  std::uint64_t address = 0;  // of the first thread
  std::uint64_t per_x = 0;
  std::uint64_t per_y = 0;
  std::uint64_t ns = 0;  // that the launch saves if it is altered
};

enum class Mishap { none, fault, hang };

// What a kernel does. It lies in device memory, two pointers away from the kernel's first argument,
// so a replay finds it only if all of that was captured and restored at the same addresses.
struct Work {
  std::uint64_t ns = 1000;  // 0 for a kernel that never ends
  int registers = 32;
  int shared_bytes = 0;
  std::uint64_t ns_in_replay = 0;  // if that is another time
  std::uint64_t waiting_ns = 0;    // of that, with 8 blocks on an SM
  bool has_indices = false;        // as its first tensor; any but 0 is out of range
  Mishap if_first_access_is_altered = Mishap::none;
  std::size_t access_count = 0;
  std::array<Access, 24> accesses{};
};

// A CUmodule, and with its symbol a CUfunction.
struct Module {
  std::string image;
  int gpu = 0;
};
struct Function {
  std::string symbol;
  Module* module = nullptr;
};

// Also a CUgraphNode, of a Graph that is both a CUgraph and a CUgraphExec.
struct Launch {
  Function* function = nullptr;
  std::array<unsigned, 3> grid{1024, 1, 1};
  std::array<unsigned, 3> block{256, 1, 1};
  int stream = 0;
  const Work* const* argument = nullptr;
  // The next two arguments: tensor maps, or only the pointers that they begin with.
  std::array<std::array<std::uint64_t, 16>, 2> tensors{};
  unsigned dynamic_shared_bytes = 0;

  [[nodiscard]] const Work& work() const { return **argument; }
  // For the driver's calls. All further arguments are 0.
  [[nodiscard]] std::array<void*, 8> parameters() const;
  [[nodiscard]] bool is_altered(const Access& access) const;
  [[nodiscard]] std::uint64_t ns() const;
};
using Graph = std::vector<Launch>;

// Between the host and the GPU.
struct Copy {
  std::uint64_t bytes = 0;
  std::uint64_t ns = 0;
  bool is_pageable = false;
  std::uint64_t source = 0;     // on the GPU; 0 for a copy to it
  bool is_in_callback = false;  // then CUPTI takes it for a part of the call that it is telling of
};

// CUPTI or the Sanitizer, as the driver sees it.
class Tool {
 public:
  virtual ~Tool() = default;
  virtual void load(Module& /*module*/) {}
  virtual void launch(const Launch& launch) = 0;
  virtual void instantiate(Graph& /*graph*/) {}
  virtual void update(Graph& /*graph*/, Launch& /*node*/) {}
  virtual void launch(Graph& /*graph*/) {}
  virtual void copy(const Copy& /*copy*/) {}
  virtual void fill(std::uint64_t /*address*/, std::size_t /*bytes*/) {}
  virtual void call(const char* /*function*/) {}
  // The GPU's clock moves only when it is told to.
  virtual void let_pass(std::int64_t /*ns*/) {}
};

struct Driver {
  Tool* tool = nullptr;
  std::atomic<int> flushes = 0;
  bool is_replaying = false;
  bool stream_is_stuck = false;
  bool graphs_branch = false;
  std::size_t stack_bytes = 1024;
};
Driver& driver();

// The program's own device memory, which begins as zeros.
void* allocate(std::size_t bytes);

// Whether STAND_IN_REFUSES names that function.
bool refuses(const char* function);

// Ends the process unless the rule holds. It is one that the real library has, or may have.
void require(bool holds, const char* rule);

}  // namespace warpgauge::stand_in
