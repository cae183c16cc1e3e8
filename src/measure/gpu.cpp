#include "measure/gpu.hpp"

#include <bit>
#include <cstdlib>

#include <fmt/format.h>

#include "kernels/runner.hpp"
#include "measure/cuda.hpp"

namespace warpgauge::measure {
namespace {

// As NVML and nvidia-smi spell it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

Device describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "asking about the device");
  // CUDA 13 took the clocks out of cudaDeviceProp.
  const auto hertz = [index](cudaDeviceAttr attribute) {
    int kilohertz = 0;
    check(cudaDeviceGetAttribute(&kilohertz, attribute, index), "asking about a clock");
    return kilohertz * 1e3;
  };
  cudaFuncAttributes code{};
  check(cudaFuncGetAttributes(&code, kernels::runner::any_kernel()), "loading a kernel");

  const double memory_clock = hertz(cudaDevAttrMemoryClockRate);
  return {
      .name = properties.name,
      .uuid = uuid_text(properties.uuid),
      .compute_capability = fmt::format("{}.{}", properties.major, properties.minor),
      .code_arch = code.ptxVersion,
      .sm_count = properties.multiProcessorCount,
      .max_threads_per_sm = properties.maxThreadsPerMultiProcessor,
      .shared_bytes_per_sm = properties.sharedMemPerMultiprocessor,
      .max_shared_bytes_per_block = properties.sharedMemPerBlockOptin,
      .l2_bytes = static_cast<std::uint64_t>(properties.l2CacheSize),
      .memory_bytes = properties.totalGlobalMem,
      .free_memory_bytes = free_memory_bytes(),
      .max_sm_clock_hz = hertz(cudaDevAttrClockRate),
      .memory_clock_hz = memory_clock,
      .memory_bus_bits = properties.memoryBusWidth,
      // Two transfers per clock. An integrated GPU's figures do not describe the host's memory.
      .peak_dram_bytes_per_second =
          properties.integrated != 0 ? 0 : 2 * memory_clock * properties.memoryBusWidth / 8,
      .ecc = properties.ECCEnabled != 0,
  };
}

}  // namespace

Device open_device(int index) try {
  int count = 0;
  check(cudaGetDeviceCount(&count), "counting the devices");
  if (index >= count) {
    throw std::runtime_error(fmt::format(
        "there is no device {}: CUDA sees {}, numbered from 0. Choose one with --device.", index,
        count));
  }
  check(cudaSetDevice(index), "opening the device");
  return describe(index);
} catch (const CudaError& error) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  throw std::runtime_error(explain_unusable(error.code(), driver, CUDART_VERSION));
}

std::uint64_t free_memory_bytes() {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking about free memory");
  return free_bytes;
}

bool runtime_knows(std::uint64_t address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, std::bit_cast<void*>(address)),
        "asking about an address");
  return attributes.type != cudaMemoryTypeUnregistered;
}

std::string explain_unusable(cudaError_t error, int driver_version, int runtime_version) {
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
      if (driver_version == 0) {
        return "no NVIDIA driver was found. Install one; in a container, pass the GPU in "
               "(docker run --gpus all).";
      }
      return fmt::format(
          "the driver supports CUDA {}, and this program was built with CUDA {}. Update the "
          "driver, or build with an older toolkit.",
          version_text(driver_version), version_text(runtime_version));
    case cudaErrorNoDevice:
      if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
        return fmt::format(
            "the driver shows no GPU, and CUDA_VISIBLE_DEVICES is '{}'. Unset or correct it.",
            visible);
      }
      return "the driver shows no GPU. Check that nvidia-smi lists one.";
    case cudaErrorStubLibrary:
      return "the toolkit's stub libcuda was loaded in place of the driver's. Take the stubs "
             "folder out of LD_LIBRARY_PATH.";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
      return "this program holds no code for this GPU. Build it again on this machine, or set "
             "CMAKE_CUDA_ARCHITECTURES.";
    case cudaErrorDevicesUnavailable:
      return "the GPU is in exclusive use by another process. Wait for it, or choose another "
             "with --device.";
    case cudaErrorMemoryAllocation:
      return "the GPU's memory is full. See with nvidia-smi what is using it.";
    default:
      return fmt::format("{} ({}). Check that nvidia-smi works.", cudaGetErrorString(error),
                         cudaGetErrorName(error));
  }
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace warpgauge::measure
