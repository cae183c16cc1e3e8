#include "profile/replay/gpu/replayed_launch.hpp"

namespace warpgauge::profile {
namespace {

// Copies between aligned addresses are much faster.
std::uint64_t padded(std::uint64_t bytes) { return (bytes + 255) / 256 * 256; }

}  // namespace

ReplayedLaunch::ReplayedLaunch(Capture capture, const Store& store, AddressSpace& addresses)
    : capture_(std::move(capture)),
      cubin_(store.read(capture_.cubin)),
      arguments_(store.read(capture_.arguments)) {
  constexpr std::uint64_t kAtATime = 4 << 20;
  std::uint64_t bytes = 0;
  for (const Piece& piece : capture_.pieces) bytes += padded(piece.copy.bytes);
  try {
    copies_.emplace(bytes);
  } catch (const std::runtime_error&) {
    addresses.unmap_all();
    copies_.emplace(bytes);
  }
  addresses.map(capture_.allocations);
  CUdeviceptr to = copies_->address();
  for (const Piece& piece : capture_.pieces) {
    for (std::uint64_t done = 0; done < piece.copy.bytes; done += kAtATime) {
      const std::string part =
          store.read({piece.copy.offset + done, std::min(kAtATime, piece.copy.bytes - done)});
      WARPGAUGE_DRIVER(cuMemcpyHtoD)(to + done, part.data(), part.size());
    }
    to += padded(piece.copy.bytes);
  }
}

void ReplayedLaunch::unload() {
  if (module_ != nullptr) unload_.attempt(std::exchange(module_, nullptr));
}

void ReplayedLaunch::load(const std::string& cubin) {
  unload();
  WARPGAUGE_DRIVER(cuModuleLoadData)(&module_, cubin.data());
  WARPGAUGE_DRIVER(cuModuleGetFunction)(&function_, module_, capture_.shape.symbol.c_str());
  set_shared_memory(capture_.dynamic_shared_bytes, capture_.carveout);
  WARPGAUGE_DRIVER(cuFuncSetAttribute)
      .attempt(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  reserve_stack(capture_.stack_limit);
}

void ReplayedLaunch::pad_shared_memory(unsigned bytes) {
  int static_bytes = 0;
  WARPGAUGE_DRIVER(cuFuncGetAttribute)
  (&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function_);
  set_shared_memory(std::max(bytes, static_bytes + capture_.dynamic_shared_bytes) - static_bytes,
                    CU_SHAREDMEM_CARVEOUT_MAX_SHARED);
}

void ReplayedLaunch::set_shared_memory(unsigned dynamic_bytes, int carveout) {
  const auto set = WARPGAUGE_DRIVER(cuFuncSetAttribute);
  set(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(dynamic_bytes));
  set.attempt(function_, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, carveout);
  dynamic_shared_bytes_ = dynamic_bytes;
}

void reserve_stack(std::size_t bytes) {
  std::size_t limit = 0;
  WARPGAUGE_DRIVER(cuCtxGetLimit)(&limit, CU_LIMIT_STACK_SIZE);
  if (bytes > limit) WARPGAUGE_DRIVER(cuCtxSetLimit)(CU_LIMIT_STACK_SIZE, bytes);
}

void ReplayedLaunch::restore(std::uint64_t most_bytes) const {
  const auto copy = WARPGAUGE_DRIVER(cuMemcpyDtoDAsync);
  CUdeviceptr next = copies_->address();
  for (const Piece& piece : capture_.pieces) {
    const CUdeviceptr from = std::exchange(next, next + padded(piece.copy.bytes));
    if (piece.copy.bytes == 0) continue;
    CUdeviceptr to = piece.span.address;
    if (!piece.variable.empty()) {
      WARPGAUGE_DRIVER(cuModuleGetGlobal)(&to, nullptr, module_, piece.variable.c_str());
    }
    copy(to, from, piece.copy.bytes, nullptr);
    const std::uint64_t wanted = std::min(piece.span.bytes, most_bytes);
    for (std::uint64_t done = piece.copy.bytes; done > piece.lead_in && done < wanted;) {
      const std::uint64_t bytes = std::min(done - piece.lead_in, wanted - done);
      copy(to + done, to + piece.lead_in, bytes, nullptr);
      done += bytes;
    }
  }
}

void ReplayedLaunch::launch(const std::array<int, 3>& grid) {
  std::vector<CUlaunchAttribute> attributes;
  if (const auto [x, y, z] = capture_.cluster; x != 0) {
    attributes.push_back(
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {x, y, z}}});
    attributes.push_back(
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
         .value = {.clusterSchedulingPolicyPreference =
                       static_cast<CUclusterSchedulingPolicy>(capture_.cluster_policy)}});
  }
  if (capture_.cooperative) {
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  }
  const auto size = [](int number) { return static_cast<unsigned>(number); };
  const auto& block = capture_.shape.block;
  const CUlaunchConfig config{size(grid[0]),         size(grid[1]),
                              size(grid[2]),         size(block[0]),
                              size(block[1]),        size(block[2]),
                              dynamic_shared_bytes_, nullptr,
                              attributes.data(),     static_cast<unsigned>(attributes.size())};
  std::vector<void*> parameters;
  parameters.reserve(capture_.argument_offsets.size());
  for (const std::uint64_t offset : capture_.argument_offsets)
    parameters.push_back(&arguments_[offset]);
  WARPGAUGE_DRIVER(cuLaunchKernelEx)(&config, function_, parameters.data(), nullptr);
}

}  // namespace warpgauge::profile
