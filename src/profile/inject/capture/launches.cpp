#include "profile/inject/capture/launches.hpp"

#include <cstring>

#include <execinfo.h>
#include <link.h>

#include "base/library.hpp"

namespace warpgauge::profile {
namespace {

// CUPTI gives a call's arguments as a struct. That of a cooperative launch ends before `extra`.
struct PlainLaunch {
  CUfunction function;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  CUstream stream;
  void** parameters;
  void** extra;
};

struct ConfiguredLaunch {
  const CUlaunchConfig* config;
  CUfunction function;
  void** parameters;
  void** extra;
};

std::array<int, 3> as_sizes(unsigned x, unsigned y, unsigned z) {
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

void add_attribute(Capture& capture, const CUlaunchAttribute& attribute) {
  constexpr int kCarveout = 14;  // CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, from 12.5
  const CUlaunchAttributeValue& value = attribute.value;
  if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
    capture.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE) {
    capture.cluster_policy = value.clusterSchedulingPolicyPreference;
  } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
    capture.cooperative = value.cooperative != 0;
  } else if (static_cast<int>(attribute.id) == kCarveout) {
    std::memcpy(&capture.carveout, &value, sizeof capture.carveout);
  }
}

int holds_a_frame_and_is_nvidias(dl_phdr_info* loaded, std::size_t /*size*/, void* frames) {
  const std::string_view path = loaded->dlpi_name;
  const auto is_named = [name = path.substr(path.rfind('/') + 1)](std::string_view start) {
    return name.starts_with(start);
  };
  if (std::ranges::none_of(
          std::array{"libcublas", "libcudnn", "libcudss", "libcufft", "libcurand", "libcusolver",
                     "libcusparse", "libcustatevec", "libcutensor", "libnccl", "libnpp",
                     "libnvcomp", "libnvinfer", "libnvjpeg", "libnvoptix", "libnvshmem"},
          is_named)) {
    return 0;
  }
  for (const ElfW(Phdr) & segment : std::span(loaded->dlpi_phdr, loaded->dlpi_phnum)) {
    for (const void* frame : *static_cast<const std::span<void*>*>(frames)) {
      const auto offset = reinterpret_cast<std::uintptr_t>(frame) - loaded->dlpi_addr;
      if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) return 1;
    }
  }
  return 0;
}

}  // namespace

std::array<int, 3> LaunchCall::grid() const {
  return as_sizes(config.gridDimX, config.gridDimY, config.gridDimZ);
}

std::array<int, 3> LaunchCall::block() const {
  return as_sizes(config.blockDimX, config.blockDimY, config.blockDimZ);
}

std::optional<LaunchCall> launch_in(std::string_view function, const void* parameters) {
  if (function == "cuLaunchKernelEx") {
    const auto& call = *static_cast<const ConfiguredLaunch*>(parameters);
    if (call.config == nullptr) return {};
    return LaunchCall{call.function, *call.config, call.parameters, call.extra};
  }
  const bool cooperative = function == "cuLaunchCooperativeKernel";
  if (function != "cuLaunchKernel" && !cooperative) return {};
  const auto* call = static_cast<const PlainLaunch*>(parameters);
  return LaunchCall{call->function,
                    {call->grid[0], call->grid[1], call->grid[2], call->block[0], call->block[1],
                     call->block[2], call->shared_bytes, call->stream},
                    call->parameters,
                    cooperative ? nullptr : call->extra,
                    cooperative};
}

std::string arguments_of(const LaunchCall& call, const LoadedKernel& kernel) {
  if (kernel.parameters.empty()) return "";
  std::string bytes(kernel.parameters.back().offset + kernel.parameters.back().size, '\0');
  for (std::size_t i = 0; call.parameters != nullptr && i < kernel.parameters.size(); ++i) {
    std::memcpy(&bytes[kernel.parameters[i].offset], call.parameters[i], kernel.parameters[i].size);
  }
  // Or else they are in one buffer, named in a list of keys and values.
  const void* buffer = nullptr;
  std::size_t size = 0;
  for (void* const* key = call.extra; key != nullptr && *key != nullptr; key += 2) {
    const auto number = reinterpret_cast<std::uintptr_t>(*key);
    if (number == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) buffer = key[1];
    if (number == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) size = *static_cast<std::size_t*>(key[1]);
  }
  if (buffer != nullptr) std::memcpy(bytes.data(), buffer, std::min(size, bytes.size()));
  return bytes;
}

std::optional<Launch> describe(const LaunchCall& call, const char* symbol, Modules& modules) {
  CUfunction function = function_behind(call.function);
  const auto kernel = modules.kernel_of(function, symbol);
  if (!kernel) return {};
  Capture capture{.shape = {kernel->symbol, call.grid(), call.block()},
                  .dynamic_shared_bytes = call.config.sharedMemBytes,
                  .cooperative = call.cooperative,
                  .cubin = kernel->module->cubin};
  WARPGAUGE_DRIVER(cuFuncGetAttribute)
      .attempt(&capture.carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, function);
  for (const CUlaunchAttribute& each : std::span(call.config.attrs, call.config.numAttrs)) {
    add_attribute(capture, each);
  }
  for (const sass::KernelParameter& each : kernel->parameters) {
    capture.argument_offsets.push_back(each.offset);
  }
  return Launch{function, kernel, arguments_of(call, *kernel), std::move(capture)};
}

bool is_inside_nvidias_library() {
  std::array<void*, 48> addresses{};
  std::span<void*> frames(addresses.data(), backtrace(addresses.data(), addresses.size()));
  return dl_iterate_phdr(holds_a_frame_and_is_nvidias, &frames) != 0;
}

}  // namespace warpgauge::profile
