// The driver's memory, modules, graphs and launches. Device memory is the host's.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profile/stand_ins/gpu.hpp"
#include "sass/elf.hpp"

#if CUDA_VERSION < 12030
using CUgraphEdgeData = void;
#endif

namespace warpgauge::stand_in {
namespace {

// By their ends.
auto& allocations = *new std::map<CUdeviceptr, std::size_t>;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
bool has_faulted = false;

void* on_host(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

CUresult success_after(const auto& /*work*/) { return CUDA_SUCCESS; }

// The low half of an instruction.
std::uint64_t code_at(const Function& function, std::uint64_t offset) {
  const auto sections = sass::sections_of(function.module->image);
  return sass::value_at<std::uint64_t>(sass::bytes_of_section(sections, ".text." + function.symbol),
                                       offset);
}

}  // namespace

void* allocate(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  allocations[reinterpret_cast<CUdeviceptr>(memory) + bytes] = bytes;
  return memory;
}

std::array<void*, 8> Launch::parameters() const {
  static std::uint64_t zero = 0;
  auto* first = static_cast<void*>(const_cast<const Work* const**>(&argument));
  const auto tensor = [&](int i) { return const_cast<std::uint64_t*>(tensors.at(i).data()); };
  return {first, tensor(0), tensor(1), &zero, &zero, &zero, &zero, &zero};
}

bool Launch::is_altered(const Access& access) const {
  constexpr std::uint64_t kNop = 0x7918;
  if (!driver().is_replaying) return false;
  const std::uint64_t code = code_at(*function, access.offset);
  const bool has_one_address = access.opcode[2] == 'S' && (code >> 24 & 0xFF) == 0xFF;
  return (code & 0xFFFF) == kNop || (code >> 12 & 0xF) == 0xF || has_one_address;
}

std::uint64_t Launch::ns() const {
  constexpr std::uint64_t kExit = 0x794D;
  if (!driver().is_replaying) return work().ns;
  if ((code_at(*function, 0) & 0xFFFF) == kExit) return 1000;
  std::uint64_t left = work().ns_in_replay != 0 ? work().ns_in_replay : work().ns;
  for (std::size_t i = 0; i < work().access_count; ++i) {
    if (is_altered(work().accesses.at(i))) left -= work().accesses.at(i).ns;
  }
  const unsigned blocks_per_sm = std::min(8U, 233472 / (dynamic_shared_bytes + 1024));
  return left + work().waiting_ns * (8 - blocks_per_sm) / blocks_per_sm;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
extern "C" {

// What the injected library calls.

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return success_after(*mode = std::exchange(capture_mode, *mode));
}
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus* status) {
  return success_after(*status = CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuStreamQuery(CUstream) {
  require(capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED, "a query ends no other thread's capture");
  return driver().stream_is_stuck ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream) {
  require(!driver().stream_is_stuck, "nothing waits for a stream that waits for the program");
  return CUDA_SUCCESS;
}
CUresult cuMemGetAddressRange(CUdeviceptr* start, std::size_t* bytes, CUdeviceptr address) {
  const auto found = allocations.upper_bound(address);
  if (found == allocations.end() || found->first - found->second > address)
    return CUDA_ERROR_NOT_FOUND;
  *bytes = found->second;
  return success_after(*start = found->first - found->second);
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream) {
  if (!driver().is_replaying) driver().tool->copy({bytes, bytes / 10 + 1, true, from, true});
  return success_after(std::memcpy(on_host(to), on_host(from), bytes));
}
CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return success_after(
      *module = reinterpret_cast<CUmodule>(reinterpret_cast<Function*>(function)->module));
}
CUresult cuFuncGetName(const char** name, CUfunction function) {
  return success_after(*name = reinterpret_cast<Function*>(function)->symbol.c_str());
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) {
  return success_after(*value = 0);
}
CUresult cuModuleGetGlobal(CUdeviceptr*, std::size_t*, CUmodule, const char*) {
  return CUDA_ERROR_NOT_FOUND;
}
CUresult cuCtxGetLimit(std::size_t* value, CUlimit) {
  return success_after(*value = driver().stack_bytes);
}
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
  Graph& launches = *reinterpret_cast<Graph*>(graph);
  for (std::size_t i = 0; nodes != nullptr && i < *count; ++i)
    nodes[i] = reinterpret_cast<CUgraphNode>(&launches.at(i));
  return success_after(*count = launches.size());
}
CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData*,
                            std::size_t* count) {
  Graph& launches = *reinterpret_cast<Graph*>(graph);
  for (std::size_t i = 0; from != nullptr && i < *count; ++i) {
    from[i] = reinterpret_cast<CUgraphNode>(&launches.at(driver().graphs_branch ? 0 : i));
    to[i] = reinterpret_cast<CUgraphNode>(&launches.at(i + 1));
  }
  return success_after(*count = launches.size() - 1);
}
CUresult cuGraphNodeGetType(CUgraphNode, CUgraphNodeType* type) {
  return success_after(*type = CU_GRAPH_NODE_TYPE_KERNEL);
}
CUresult cuGraphKernelNodeGetAttribute(CUgraphNode, CUkernelNodeAttrID, CUkernelNodeAttrValue*) {
  return CUDA_SUCCESS;
}
CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* kernel) {
  static std::array<void*, 8> parameters;
  const Launch& launch = *reinterpret_cast<Launch*>(node);
  parameters = launch.parameters();
  return success_after(*kernel = {reinterpret_cast<CUfunction>(launch.function), launch.grid[0],
                                  launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
                                  launch.block[2], 0, parameters.data()});
}

// What only a replay may call.

CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) {
  return success_after(driver().is_replaying = true);
}
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext*) { return CUDA_SUCCESS; }
CUresult cuCtxSetLimit(CUlimit, std::size_t value) {
  return success_after(driver().stack_bytes = value);
}
CUresult cuCtxSynchronize() { return has_faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char** text) {
  return success_after(*text = "an illegal memory access was encountered");
}
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  require(driver().is_replaying, "capturing takes none of the program's device memory");
  return success_after(*address = reinterpret_cast<CUdeviceptr>(allocate(bytes)));
}
CUresult cuMemFree(CUdeviceptr address) {
  return success_after(
      munmap(on_host(address), allocations.extract(allocations.upper_bound(address)).mapped()));
}
CUresult cuMemAddressReserve(CUdeviceptr* got, std::size_t bytes, std::size_t, CUdeviceptr wanted,
                             unsigned long long) {
  return success_after(
      *got = reinterpret_cast<CUdeviceptr>(mmap(on_host(refuses("addresses") ? 0 : wanted), bytes,
                                                PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
}
CUresult cuMemAddressFree(CUdeviceptr address, std::size_t bytes) {
  return success_after(munmap(on_host(address), bytes));
}
CUresult cuMemCreate(CUmemGenericAllocationHandle*, std::size_t, const CUmemAllocationProp*,
                     unsigned long long) {
  return CUDA_SUCCESS;
}
CUresult cuMemMap(CUdeviceptr, std::size_t, std::size_t, CUmemGenericAllocationHandle,
                  unsigned long long) {
  return CUDA_SUCCESS;
}
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult cuMemSetAccess(CUdeviceptr address, std::size_t bytes, const CUmemAccessDesc*,
                        std::size_t) {
  return success_after(mprotect(on_host(address), bytes, PROT_READ | PROT_WRITE));
}
// Whole pages of zeros cost nothing until they are touched.
CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, std::size_t bytes) {
  require(value == 0, "memory is only cleared");
  return success_after(madvise(on_host(address), bytes, MADV_DONTNEED));
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  return success_after(std::memcpy(on_host(to), from, bytes));
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  return success_after(std::memcpy(to, on_host(from), bytes));
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return cuMemcpyAsync(to, from, bytes, stream);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  require(driver().is_replaying, "no code of ours is loaded into the program");
  Elf64_Ehdr header{};
  std::memcpy(&header, image, sizeof header);
  const std::size_t bytes = std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                                     header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
  return success_after(
      *module = reinterpret_cast<CUmodule>(new Module{{static_cast<const char*>(image), bytes}}));
}
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* symbol) {
  return success_after(*function = reinterpret_cast<CUfunction>(
                           new Function{symbol, reinterpret_cast<Module*>(module)}));
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters,
                          void**) {
  const Launch launch{reinterpret_cast<Function*>(function),
                      {config->gridDimX, config->gridDimY, config->gridDimZ},
                      {config->blockDimX, config->blockDimY, config->blockDimZ},
                      0,
                      *static_cast<const Work* const**>(parameters[0]),
                      {},
                      config->sharedMemBytes};
  const Work& work = launch.work();
  if (work.access_count > 0 && launch.is_altered(work.accesses[0])) {
    if (work.if_first_access_is_altered == Mishap::hang) sleep(60);
    has_faulted = work.if_first_access_is_altered == Mishap::fault;
  }
  if (work.has_indices)
    has_faulted = std::memchr(*static_cast<void**>(parameters[1]), 0xFF, kTensorBytes) != nullptr;
  if (launch.function->symbol == "maps_by_tma") {
    std::memcpy(*static_cast<void**>(parameters[2]), *static_cast<void**>(parameters[1]),
                kTensorBytes);
  }
  driver().tool->launch(launch);
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)

}  // namespace warpgauge::stand_in
