// Facts about CUDA GPUs that host and device code both need at compile time. C++17.
#pragma once

#ifdef __CUDACC__
#define WARPGAUGE_HOST_DEVICE __host__ __device__
#else
#define WARPGAUGE_HOST_DEVICE
#endif

namespace warpgauge {

inline constexpr int kWarpSize = 32;
inline constexpr int kWordBytes = 4;
inline constexpr int kSectorBytes = 32;
inline constexpr int kLineBytes = 128;
inline constexpr int kRegistersPerSm = 65536;

// `arch` is 90 for sm_90. An architecture not listed gets the lower of the two usual limits.
WARPGAUGE_HOST_DEVICE constexpr int max_threads_per_sm(int arch) {
  if (arch == 75) return 1024;
  return arch == 70 || arch == 80 || arch == 90 || arch == 100 || arch == 103 ? 2048 : 1536;
}

}  // namespace warpgauge
