#include "profile/inject/capturer.hpp"

#include <atomic>
#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include "profile/collected_json.hpp"
#include "profile/inject/capture/graphs.hpp"
#include "profile/inject/capture/room.hpp"
#include "profile/inject/capture/selection.hpp"
#include "profile/inject/capture/snapshot.hpp"
#include "profile/inject/folder.hpp"
#include "profile/inject/ring_file.hpp"
#include "sass/elf.hpp"

namespace warpgauge::profile {
namespace {

// How the arguments of these calls begin.
struct FunctionRequest {
  CUfunction* function;
  CUmodule module;
  const char* symbol;
};
struct GraphLaunch {
  CUgraphExec executable;
  CUstream stream;
};

struct PlainCopy {
  CUdeviceptr destination;
  CUdeviceptr source;
};

bool is_plain_copy(std::string_view function) {
  return function == "cuMemcpy" || function == "cuMemcpyAsync" ||
         function.starts_with("cuMemcpyDtoD") || function.starts_with("cuMemcpyDtoH");
}

bool is_plain_fill(std::string_view function) {
  return function.starts_with("cuMemsetD") && !function.starts_with("cuMemsetD2D");
}

// Another thread may be capturing a graph, which our calls would end in any other mode.
class RelaxedCaptureMode {
 public:
  RelaxedCaptureMode() { exchange_.attempt(&mode_); }
  RelaxedCaptureMode(const RelaxedCaptureMode&) = delete;
  RelaxedCaptureMode& operator=(const RelaxedCaptureMode&) = delete;
  ~RelaxedCaptureMode() { exchange_.attempt(&mode_); }

 private:
  Function<CUstreamCaptureMode*> exchange_ = WARPGAUGE_DRIVER(cuThreadExchangeStreamCaptureMode);
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

bool is_recording_a_graph(CUstream stream) {
  CUstreamCaptureStatus status{};
  return WARPGAUGE_DRIVER(cuStreamIsCapturing).attempt(stream, &status) != 0 ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

class DriverCapturer : public Capturer {
 public:
  explicit DriverCapturer(const std::string& stem) : pointers_(stem + kPointersExtension) {}

  void note_module(std::string_view cubin) override { modules_.add(cubin); }

  void note_call(const cupti::ApiCall& call) noexcept override {
    guarded(
        "capturing a launch", [&] { handle(call); }, remark);
  }

  void note_time(const cupti::KernelRecord& launch, std::size_t shape) override {
    selection_.note_time(launch, shape);
  }

  std::vector<CapturedLaunch> review(const std::vector<TimedShape>& shapes) override {
    return selection_.review(shapes);
  }

  void save() override { pointers_.save(); }

 private:
  using Clock = std::chrono::steady_clock;

  void handle(const cupti::ApiCall& call) {
    std::string_view name = call.function;
    constexpr std::string_view kPerThread = "_ptsz";
    const bool per_thread = name.ends_with(kPerThread);
    if (per_thread) name.remove_suffix(kPerThread.size());
    const auto meant = [&](CUstream stream) {
      return stream == nullptr && per_thread ? CU_STREAM_PER_THREAD : stream;
    };
    const bool succeeded = call.site != cupti::kOnEntry && *call.answer == CUDA_SUCCESS;
    if (const auto launch = launch_in(name, call.parameters)) {
      if (call.site == cupti::kOnEntry) before_launch(*launch, meant(launch->config.hStream), call);
    } else if (is_plain_copy(name) && call.site == cupti::kOnEntry) {
      note_pointers({static_cast<const char*>(call.parameters), sizeof(PlainCopy)},
                    call.correlation);
    } else if (is_plain_fill(name) && call.site == cupti::kOnEntry) {
      note_pointers({static_cast<const char*>(call.parameters), sizeof(CUdeviceptr)},
                    call.correlation);
    } else if (name == "cuGraphLaunch" && call.site == cupti::kOnEntry) {
      const auto& graph = *static_cast<const GraphLaunch*>(call.parameters);
      before_graph(graph.executable, meant(graph.stream), call.correlation);
    } else if (name.starts_with("cuGraph") && succeeded) {
      const RelaxedCaptureMode relaxed;
      graphs_.note_call(name, call.parameters);
    } else if (name == "cuModuleGetFunction" && succeeded) {
      const auto& request = *static_cast<const FunctionRequest*>(call.parameters);
      modules_.bind(*request.function, request.symbol);
    }
  }

  void before_launch(const LaunchCall& call, CUstream stream, const cupti::ApiCall& api) {
    if (api.symbol == nullptr) return;
    if (is_recording_a_graph(stream)) return note_caller(api.symbol);
    const RelaxedCaptureMode relaxed;
    if (const auto kernel = modules_.kernel_of(function_behind(call.function), api.symbol)) {
      note_pointers(arguments_of(call, *kernel), api.correlation);
    }
    const Interest interest =
        selection_.interest_in(call.function, hash_of_shape(api.symbol, call.grid(), call.block()));
    if (interest == Interest::none) return;
    note_caller(api.symbol);
    const std::optional<Launch> launch = describe(call, api.symbol, modules_);
    if (launch && await(stream)) capture(*launch, stream, interest, api.correlation);
  }

  void note_pointers(std::string_view arguments, std::uint32_t call, std::size_t node = 0) {
    pointers_.add({.call = call, .node = node});
    for (std::uint32_t at = 0; at + sizeof(CUdeviceptr) <= arguments.size();
         at += sizeof(CUdeviceptr)) {
      const auto word = sass::value_at<std::uint64_t>(arguments, at);
      if (may_be_address(word)) pointers_.add({word, call, at, node});
    }
  }

  void note_caller(const char* symbol) {
    if (!is_inside_nvidias_library()) return;
    const std::scoped_lock lock(mutex_);
    nvidias_symbols_.insert(symbol);
  }

  bool is_nvidias(const std::string& symbol) {
    const std::scoped_lock lock(mutex_);
    return nvidias_symbols_.contains(symbol);
  }

  // A graph cannot be stopped between its nodes. But from its second launch on, memory holds what
  // the earlier nodes wrote the last time, which is the better stand-in for a kernel's input.
  void before_graph(CUgraphExec executable, CUstream stream, std::uint32_t call) {
    const std::shared_ptr<Graph> graph = graphs_.find(executable);
    if (!graph || is_recording_a_graph(stream)) return;
    const bool is_first = !std::exchange(graph->has_run, true);
    std::unordered_map<std::size_t, int> earlier;  // by a launch's shape, or a memset's bytes
    for (const Graph::Node& node : graph->nodes) {
      for (const auto& [address, bytes] : node.fills) {
        const std::string_view arguments(reinterpret_cast<const char*>(&address), sizeof address);
        if (graph->is_known) note_pointers(arguments, call, node_key(bytes, earlier[bytes]++));
      }
      for (const Launch& launch : node.launches) {
        const std::size_t shape = hash_of(launch.capture.shape);
        const int ordinal = earlier[shape]++;
        if (graph->is_known) note_pointers(launch.arguments, call, node_key(shape, ordinal));
        if (ordinal > 0) continue;
        // Under another key, so that the second launch is a first sight too.
        const void* key =
            is_first ? static_cast<const void*>(launch.kernel.get()) : launch.function;
        const Interest interest = selection_.interest_in(key, shape);
        if (interest == Interest::none) continue;
        const RelaxedCaptureMode relaxed;
        if (await(stream)) capture(launch, stream, interest, call, !is_first);
      }
    }
  }

  // What is in the stream may be waiting for something that this thread has yet to launch, as
  // NCCL's kernels do. So the wait has a limit, and is short once that has been reached.
  bool await(CUstream stream) {
    using namespace std::chrono_literals;
    const auto limit = Clock::now() + (has_waited_in_vain_ ? 20ms : 5000ms);
    int answer = 0;
    while ((answer = WARPGAUGE_DRIVER(cuStreamQuery).attempt(stream)) == CUDA_ERROR_NOT_READY) {
      if (Clock::now() > limit) {
        has_waited_in_vain_ = true;
        return false;
      }
      std::this_thread::sleep_for(50us);
    }
    return answer == CUDA_SUCCESS;
  }

  // Each capture takes a share of what is left, so the store never fills. First sights get only
  // half of it, and NVIDIA's kernels, which are replayed only on request, get little.
  [[nodiscard]] std::uint64_t allowance_for(Interest interest, bool from_nvidia) const {
    constexpr std::uint64_t kLeast = 1 << 20;
    const std::uint64_t capacity = capacity_of(store_);
    const std::uint64_t room = room_in(store_, capacity);
    if (interest == Interest::matters) return room / 8;
    return std::max(room_in(store_, capacity / 2) / (from_nvidia ? 256 : 4),
                    std::min(kLeast, room / 64));
  }

  void capture(const Launch& launch, CUstream stream, Interest interest, std::uint32_t call,
               bool has_its_input = true) {
    constexpr std::uint64_t kForDescription = 1 << 16;
    if (room_in(store_, capacity_of(store_)) < kForDescription) return;
    Capture capture = launch.capture;
    const bool from_nvidia = is_nvidias(capture.shape.symbol);
    std::size_t stack_limit = 0;
    WARPGAUGE_DRIVER(cuCtxGetLimit).attempt(&stack_limit, CU_LIMIT_STACK_SIZE);
    capture.stack_limit = stack_limit;
    capture.arguments = store_.add(launch.arguments);
    CUmodule module = nullptr;
    WARPGAUGE_DRIVER(cuFuncGetModule)(&module, launch.function);
    take_snapshot(capture, {launch.arguments, module, &launch.kernel->module->variables, stream},
                  store_, allowance_for(interest, from_nvidia));
    selection_.note_capture(
        call, hash_of(capture.shape),
        {.capture = store_.add(as_text(capture)),
         .is_thorough = has_its_input && (interest == Interest::matters || capture.is_whole()),
         .from_nvidia = from_nvidia});
  }

  Store store_{exchange_folder() / kStoreLink};
  Modules modules_{store_};
  Graphs graphs_{modules_};
  Selection selection_;
  RingFile<Pointer> pointers_;
  std::atomic<bool> has_waited_in_vain_ = false;
  std::mutex mutex_;  // for what follows; never held during a call of the driver
  std::set<std::string> nvidias_symbols_;
};

}  // namespace

Capturer* make_capturer(const std::string& stem) {
  const std::filesystem::path link = exchange_folder() / kStoreLink;
  if (!is_symlink(link)) return nullptr;
  if (access(link.c_str(), W_OK) == 0) return new DriverCapturer(stem);
  remark(
      "a process of the program runs as another user or in another PID namespace, so its launches "
      "could not be captured. Run warpgauge there");
  return nullptr;
}

}  // namespace warpgauge::profile
