#include "common.cuh"
#include "witness.hpp"

namespace warpgauge::kernels::runner {
namespace {

// Far above a tick of the timer, and far below another process's time slice.
constexpr uint64_t kShortestAbsenceNs = 100'000;

__global__ void sum_absences(uint64_t nanoseconds, uint64_t* absent) {
  const uint64_t start = nanoseconds_now();
  uint64_t sum = 0;
  for (uint64_t last = start; last - start < nanoseconds;) {
    const uint64_t now = nanoseconds_now();
    // The driver may set the timer, in either direction: one leap must not count for much.
    if (now > last + kShortestAbsenceNs) sum += min(now - last, nanoseconds / 25);
    last = now;
  }
  *absent = sum;
}

}  // namespace

cudaError_t witness(cudaStream_t stream, uint64_t nanoseconds, uint64_t* absent) {
  sum_absences<<<1, 1, 0, stream>>>(nanoseconds, absent);
  return cudaGetLastError();
}

}  // namespace warpgauge::kernels::runner
