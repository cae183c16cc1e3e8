// CUPTI's kernel records and callbacks. Like the real one, it has one pair of buffer callbacks, the
// last registered, and one subscriber, the first.
#include <mutex>
#include <set>
#include <utility>

#include <cupti.h>
#include <unistd.h>

#include "profile/stand_ins/gpu.hpp"

namespace warpgauge::stand_in {
namespace {

#if CUPTI_API_VERSION >= 130000
using Record = CUpti_ActivityKernel10;
#else
using Record = CUpti_ActivityKernel9;
#endif

struct Buffer {
  std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;
  bool is_complete = true;
};

// By their callbacks' IDs, which only the real CUPTI has fixed.
constexpr std::array kDriverCalls = {"",
                                     "cuGraphInstantiateWithFlags",
                                     "cuGraphLaunch",
                                     "cuLaunchKernel",
                                     "cuMemcpyAsync",
                                     "cuMemcpyHtoDAsync_v2",
                                     "cuProfilerStart",
                                     "cuProfilerStop"};

struct Subscriber {
  CUpti_CallbackFunc callback = nullptr;
  void* data = nullptr;
  bool wants_driver_calls = false;
  bool wants_modules = false;
  std::set<std::string> wanted_calls;
};

struct Cupti : Tool {
  void load(Module& module) override {
    if (!subscriber.wants_modules) return;
    CUpti_ModuleResourceData loaded{.cubinSize = module.image.size(),
                                    .pCubin = module.image.data()};
    const CUpti_ResourceData event{.resourceDescriptor = &loaded};
    subscriber.callback(subscriber.data, CUPTI_CB_DOMAIN_RESOURCE,
                        CUPTI_CBID_RESOURCE_MODULE_LOADED, &event);
  }

  void launch(const Launch& launch) override {
    auto parameters = launch.parameters();
    const auto [grid_x, grid_y, grid_z] = launch.grid;
    const auto [block_x, block_y, block_z] = launch.block;
    const cuLaunchKernel_params call{reinterpret_cast<CUfunction>(launch.function),
                                     grid_x,
                                     grid_y,
                                     grid_z,
                                     block_x,
                                     block_y,
                                     block_z,
                                     0,
                                     nullptr,
                                     parameters.data()};
    record(launch, tell("cuLaunchKernel", CUPTI_API_ENTER, &call, launch.function->symbol.c_str()));
  }

  void instantiate(Graph& graph) override {
    auto* executable = reinterpret_cast<CUgraphExec>(&graph);
    const cuGraphInstantiateWithFlags_params call{&executable, reinterpret_cast<CUgraph>(&graph)};
    tell("cuGraphInstantiateWithFlags", CUPTI_API_EXIT, &call);
  }

  void update(Graph& graph, Launch& node) override {
    auto* handle = reinterpret_cast<CUgraphNode>(&node);
    CUDA_KERNEL_NODE_PARAMS kernel{};
    cuGraphKernelNodeGetParams(handle, &kernel);
    const cuGraphExecKernelNodeSetParams_v2_params call{reinterpret_cast<CUgraphExec>(&graph),
                                                        handle, &kernel};
    tell("cuGraphExecKernelNodeSetParams_v2", CUPTI_API_EXIT, &call);
  }

  void launch(Graph& graph) override {
    const cuGraphLaunch_params call{reinterpret_cast<CUgraphExec>(&graph)};
    const std::uint32_t correlation = tell("cuGraphLaunch", CUPTI_API_ENTER, &call);
    for (const Launch& each : graph) record(each, correlation);
  }

  void copy(const Copy& copy) override {
    const cuMemcpyAsync_params call{0, copy.source, copy.bytes};
    const bool is_upload = copy.source == 0;
    const std::uint32_t correlation =
        copy.is_in_callback
            ? calls.load()
            : tell(is_upload ? "cuMemcpyHtoDAsync_v2" : "cuMemcpyAsync", CUPTI_API_ENTER, &call);
    const std::uint8_t host =
        copy.is_pageable ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    const std::uint8_t gpu = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    const std::scoped_lock lock(mutex);
    if (!kinds.contains(CUPTI_ACTIVITY_KIND_MEMCPY)) return;
    new (next_slot()) CUpti_ActivityMemcpy5{
        .kind = CUPTI_ACTIVITY_KIND_MEMCPY,
        .copyKind = static_cast<std::uint8_t>(is_upload ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                                                        : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH),
        .srcKind = is_upload ? host : gpu,
        .dstKind = is_upload ? gpu : host,
        .bytes = copy.bytes,
        .start = clock,
        .end = clock + copy.ns,
        .correlationId = correlation};
    clock += copy.ns + 1000;
  }

  void fill(std::uint64_t address, std::size_t bytes) override {
    const cuMemsetD8Async_params call{address, 0, bytes};
    const std::uint32_t correlation = tell("cuMemsetD8Async", CUPTI_API_ENTER, &call);
    const std::scoped_lock lock(mutex);
    new (next_slot()) CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET,
                                            .bytes = bytes,
                                            .start = clock,
                                            .end = clock + 1000,
                                            .correlationId = correlation};
    clock += 2000;
  }

  void call(const char* function) override { tell(function, CUPTI_API_ENTER, nullptr); }
  void let_pass(std::int64_t ns) override { clock += ns; }

  std::uint32_t tell(const char* function, CUpti_ApiCallbackSite site, const void* parameters,
                     const char* symbol = nullptr) {
    static CUresult answer = CUDA_SUCCESS;
    const CUpti_CallbackData event{.callbackSite = site,
                                   .functionName = function,
                                   .functionParams = parameters,
                                   .functionReturnValue = &answer,
                                   .symbolName = symbol,
                                   .correlationId = ++calls};
    if (subscriber.wants_driver_calls || subscriber.wanted_calls.contains(function))
      subscriber.callback(subscriber.data, CUPTI_CB_DOMAIN_DRIVER_API, 0, &event);
    return event.correlationId;
  }

  void record(const Launch& launch, std::uint32_t correlation) {
    const std::uint64_t ns = launch.ns();
    const std::scoped_lock lock(mutex);
    if (!kinds.contains(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) return;
    const auto [grid_x, grid_y, grid_z] = launch.grid;
    const auto [block_x, block_y, block_z] = launch.block;
    // localMemoryPerThread stays 0, as it does on a GPU for a kernel with a stack frame.
    new (next_slot())
        Record{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
               .registersPerThread = static_cast<std::uint16_t>(launch.work().registers),
               .start = ns == 0 ? 0 : clock.load(),
               .end = ns == 0 ? 0 : clock + ns,
               .deviceId = static_cast<std::uint32_t>(launch.function->module->gpu),
               .streamId = static_cast<std::uint32_t>(7 + launch.stream),
               .gridX = static_cast<int>(grid_x),
               .gridY = static_cast<int>(grid_y),
               .gridZ = static_cast<int>(grid_z),
               .blockX = static_cast<int>(block_x),
               .blockY = static_cast<int>(block_y),
               .blockZ = static_cast<int>(block_z),
               .staticSharedMemory = launch.work().shared_bytes,
               .correlationId = correlation,
               .name = launch.function->symbol.c_str()};
    if (ns == 0) buffer.is_complete = false;
    clock += ns + 1000;
  }

  // A record of any kind takes as much room as a kernel's.
  std::uint8_t* next_slot() {
    if (buffer.used + sizeof(Record) > buffer.size) {
      deliver();
      std::size_t most_records = 0;
      request(&buffer.bytes, &buffer.size, &most_records);
    }
    return buffer.bytes + std::exchange(buffer.used, buffer.used + sizeof(Record));
  }

  void deliver() {
    const Buffer full = std::exchange(buffer, {});
    if (full.bytes != nullptr) complete(nullptr, 0, full.bytes, full.size, full.used);
  }

  std::mutex mutex;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  Buffer buffer;
  Subscriber subscriber;
  std::set<CUpti_ActivityKind> kinds;
  std::atomic<std::uint32_t> calls = 0;
  std::atomic<std::uint64_t> clock = 1'700'000'000'000'000'000;
};

Cupti& cupti = *new Cupti;
const pid_t loader = getpid();

void require_no_fork() { require(getpid() == loader, "a forked child does not call CUPTI"); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  const std::scoped_lock lock(cupti.mutex);
  cupti.request = request;
  cupti.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (refuses("cuptiActivityEnable")) return CUPTI_ERROR_NOT_INITIALIZED;
  cupti.kinds.insert(kind);
  driver().tool = &cupti;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
  require_no_fork();
  const std::scoped_lock lock(cupti.mutex);
  if (cupti.complete == nullptr) return CUPTI_ERROR_INVALID_OPERATION;
  if (cupti.buffer.is_complete || flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) cupti.deliver();
  ++driver().flushes;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used,
                                       CUpti_Activity** record) {
  std::uint8_t* next = *record ? reinterpret_cast<std::uint8_t*>(*record) + sizeof(Record) : buffer;
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  *dropped = refuses("records") ? 1 : 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* data) {
  if (cupti.subscriber.callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  cupti.subscriber = {callback, data};
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&cupti.subscriber);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= kDriverCalls.size())
    return CUPTI_ERROR_INVALID_PARAMETER;
  *name = kDriverCalls.at(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* timestamp) {
  *timestamp = cupti.clock;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain) {
  require_no_fork();
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    reinterpret_cast<Subscriber*>(handle)->wants_driver_calls = enable != 0;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    reinterpret_cast<Subscriber*>(handle)->wants_modules = enable != 0;
  } else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && enable != 0) {
    reinterpret_cast<Subscriber*>(handle)->wanted_calls.insert(kDriverCalls.at(id));
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  const std::scoped_lock lock(cupti.mutex);
  cupti.deliver();
  cupti.complete = nullptr;
  cupti.kinds.clear();
  cupti.subscriber = {};
  return CUPTI_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace warpgauge::stand_in
