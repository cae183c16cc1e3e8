// Kernels with and without a stack frame. They are compiled, and never run.
extern "C" __global__ void indexes_an_array(int* data, int count) {
  int counts[64] = {};
  for (int i = 0; i < count; ++i) ++counts[data[i] % 64];
  data[threadIdx.x] = counts[threadIdx.x % 64];
}

extern "C" __global__ void has_no_frame(int* data) { data[threadIdx.x] = 1; }

extern "C" __global__ void maps(int* /*work*/, const int4* from, int4* to) {
  to[threadIdx.x] = from[threadIdx.x];
}

extern "C" __global__ void nvjet_maps(int* /*work*/, const int4* from, int4* to) { *to = *from; }

struct alignas(64) TensorMap {
  char bytes[128];
};
extern "C" __global__ void maps_by_tma(int* /*work*/, const __grid_constant__ TensorMap from,
                                       const __grid_constant__ TensorMap to) {
  asm volatile(
      "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%2], [%0, {0}], [%2];"
      "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%1, {0}], [%2];" ::"l"(&from),
      "l"(&to), "r"(blockIdx.x));
}

struct Offsets {
  int each[64];
};
__device__ __noinline__ int offset_at(const Offsets& offsets, int i) { return offsets.each[i]; }
extern "C" __global__ void copies_its_argument(Offsets offsets, int* out) {
  out[offset_at(offsets, static_cast<int>(threadIdx.x))] = 1;
}
