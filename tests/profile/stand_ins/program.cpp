// A CUDA program that does what its arguments say. Each is a step, VERB or VERB=VALUE.
//
//   kernel=SYMBOL  grid=X,Y,Z  block=X,Y,Z  ns=  registers=  shared=  gpu=  stream=  cubin=FILE
//   access=OPCODE,OFFSET,BYTES,ADDRESS,PER_X,PER_Y,NS  tensors=FROM,TO  replay_ns=
//   indices  waiting_ns=  if_altered=fault|hang  branching
//                                                      describe the launches that follow
//   launch=TIMES
//   update=NODE   in a graph: once it is instantiated, that node gets the tensors last described
//   repeat=TIMES  graph=TIMES  thread  fork  operator=to|backward  take the steps up to their `end`
//
// The others are in the functions below.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <span>
#include <sstream>
#include <thread>
#include <utility>

#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profile/stand_ins/gpu.hpp"

// Functions with the symbols that PyTorch's operators have.
// NOLINTBEGIN(*-identifier*, misc-use-internal-linkage)
namespace at::_ops {
struct addmm {
  static void call(const std::function<void()>& work) { work(); }
};
struct to_dtype_layout {
  static void call(const std::function<void()>& work) { addmm::call(work); }
};
}  // namespace at::_ops
namespace torch::autograd::generated {
struct MmBackward0 {
  static void apply(const std::function<void()>& work) { at::_ops::addmm::call(work); }
};
}  // namespace torch::autograd::generated
// NOLINTEND(*-identifier*, misc-use-internal-linkage)

namespace warpgauge::stand_in {
namespace {

struct Step {
  std::string verb;
  std::string value;
  std::vector<Step> body;

  [[nodiscard]] int number() const { return std::stoi(value); }

  void read(auto&... fields) const {
    std::string words = value;
    for (char& c : words) c = c == ',' ? ' ' : c;
    (std::istringstream(words) >> ... >> fields);
  }
};

std::vector<Step> parse(char**& word) {
  std::vector<Step> steps;
  while (*word != nullptr) {
    const std::string text = *word++;
    if (text == "end") break;
    const std::size_t equals = text.find('=');
    Step step{text.substr(0, equals), equals == std::string::npos ? "" : text.substr(equals + 1)};
    if (step.verb == "repeat" || step.verb == "graph" || step.verb == "thread" ||
        step.verb == "fork" || step.verb == "operator") {
      step.body = parse(word);
    }
    steps.push_back(step);
  }
  return steps;
}

// The program's own copy of CUPTI.
#define CUPTI(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libcupti.so.13", RTLD_NOW), #function))

std::atomic<std::size_t> own_record_bytes = 0;

bool subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  return CUPTI(cuptiSubscribe)(&subscriber, ignore, nullptr) == CUPTI_SUCCESS;
}

void take_records() {
  static std::array<std::uint64_t, 1 << 14> records;
  CUPTI(cuptiActivityRegisterCallbacks)
  (
      [](std::uint8_t** buffer, std::size_t* size, std::size_t* /*most_records*/) {
        *buffer = reinterpret_cast<std::uint8_t*>(records.data());
        *size = sizeof records;
      },
      [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used) {
        if (buffer != static_cast<void*>(records.data())) std::free(buffer);
        own_record_bytes += used;
      });
  CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

bool use_cupti(const std::string& verb) {
  if (verb == "load_cupti") {
    require(CUPTI(cuptiFinalize) != nullptr, "CUPTI lies beside the program");
  } else if (verb == "start_profiler") {
    if (subscribe()) take_records();
  } else if (verb == "take_records") {
    take_records();
  } else if (verb == "stop_profiler") {
    CUPTI(cuptiFinalize)();
    std::cout << (own_record_bytes > 0 ? "got its records\n" : "got no records\n");
  } else {
    return false;
  }
  return true;
}

bool use_nvtx(const Step& step) {
  static int counter = 0;
  if (step.verb == "push") {
    nvtxRangePushA(step.value.c_str());
  } else if (step.verb == "push_numbered") {
    nvtxRangePushA((step.value + std::to_string(counter++)).c_str());
  } else if (step.verb == "push_wide") {
    nvtxRangePushW(L"wide");
  } else if (step.verb == "push_event" || step.verb == "push_in_domain") {
    nvtxEventAttributes_t event{.version = NVTX_VERSION, .size = sizeof event};
    if (step.verb == "push_event") {
      event.messageType = NVTX_MESSAGE_TYPE_ASCII;
      event.message.ascii = step.value.c_str();
      nvtxRangePushEx(&event);
    } else {
      nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
      event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
      event.message.registered = nvtxDomainRegisterStringA(domain, step.value.c_str());
      nvtxDomainRangePushEx(domain, &event);
    }
  } else if (step.verb == "pop") {
    nvtxRangePop();
  } else if (step.verb == "pop_in_domain") {
    nvtxDomainRangePop(nvtxDomainCreateA("library"));
  } else {
    return false;
  }
  return true;
}

// By its second flush from now, the injected library has saved what the first gave it.
void await_save() {
  for (const int before = driver().flushes; driver().flushes < before + 2;) usleep(1000);
}

bool use_system(const Step& step) {
  if (step.verb == "print") {
    std::cout << step.value << '\n' << std::flush;
  } else if (step.verb == "cat") {
    std::cout << std::cin.rdbuf() << std::flush;
  } else if (step.verb == "append_input") {
    std::ofstream(step.value, std::ios::app) << std::cin.rdbuf();
  } else if (step.verb == "append") {
    std::ofstream(step.value, std::ios::app) << "ran\n";
  } else if (step.verb == "write_peak_kib") {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::ofstream(step.value) << usage.ru_maxrss;
  } else if (step.verb == "stick") {
    driver().stream_is_stuck = true;
  } else if (step.verb == "await_save") {
    await_save();
  } else if (step.verb == "exit") {
    std::exit(step.number());
  } else if (step.verb == "raise") {
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    std::raise(step.number());
  } else if (step.verb == "hang") {
    sleep(60);
  } else {
    return false;
  }
  return true;
}

std::uint64_t tensor(int number) {
  static auto& addresses = *new std::map<int, void*>;
  if (!addresses.contains(number)) addresses[number] = allocate(kTensorBytes);
  return reinterpret_cast<std::uint64_t>(addresses[number]);
}

// As the driver encodes it on an H100: 4,096 rows of 2,048 floats, in tiles of 8 rows of 16.
std::array<std::uint64_t, 16> tensor_map(int number) {
  return {tensor(number), 0x200'0000'0390, 0, 0, 0xFFF'0000'07FF, 0, 0x0F00'0000'0000'0000, 7};
}

// `copy=BYTES,NS,IS_PAGEABLE`, `download=TENSOR`, `fill=TENSOR,BYTES`, and `idle=NS`, which makes
// launches overlap if it is negative.
bool use_driver(const Step& step) {
  if (step.verb != "copy" && step.verb != "download" && step.verb != "fill" &&
      step.verb != "idle" && step.verb != "call")
    return false;
  cuInit(0);
  if (step.verb == "copy") {
    Copy copy;
    step.read(copy.bytes, copy.ns, copy.is_pageable);
    driver().tool->copy(copy);
  } else if (step.verb == "download") {
    driver().tool->copy({.bytes = 4, .ns = 1000, .source = tensor(step.number()) + 400});
  } else if (step.verb == "fill") {
    int number = 0;
    std::size_t bytes = 0;
    step.read(number, bytes);
    driver().tool->fill(tensor(number), bytes);
  } else if (step.verb == "idle") {
    driver().tool->let_pass(std::stoll(step.value));
  } else {
    driver().tool->call(step.value.c_str());
  }
  return true;
}

class Program {
 public:
  void run(std::span<const Step> steps) {
    for (const Step& step : steps) {
      require(describe(step) || act(step) || use_driver(step) || use_nvtx(step) ||
                  use_cupti(step.verb) || use_system(step),
              step.verb.c_str());
    }
  }

 private:
  bool describe(const Step& step) {
    if (step.verb == "kernel") {
      symbol_ = step.value;
      work_.access_count = 0;
    } else if (step.verb == "grid" || step.verb == "block") {
      auto& sizes = (step.verb == "grid" ? next_.grid : next_.block) = {1, 1, 1};
      step.read(sizes[0], sizes[1], sizes[2]);
    } else if (step.verb == "grow_grid") {
      ++next_.grid[0];
    } else if (step.verb == "ns") {
      step.read(work_.ns);
    } else if (step.verb == "registers") {
      work_.registers = step.number();
    } else if (step.verb == "shared") {
      work_.shared_bytes = step.number();
    } else if (step.verb == "stream") {
      next_.stream = step.number();
    } else if (step.verb == "gpu") {
      gpu_ = step.number();
    } else if (step.verb == "cubin") {
      cubin_ = (std::ostringstream() << std::ifstream(step.value).rdbuf()).str();
    } else if (step.verb == "access") {
      auto& [opcode, offset, bytes, address, per_x, per_y, ns] =
          work_.accesses.at(work_.access_count++) = {};
      std::string name;
      step.read(name, offset, bytes, address, per_x, per_y, ns);
      name.copy(opcode.data(), opcode.size() - 1);
    } else if (step.verb == "tensors") {
      int from = 0;
      int to = 0;
      step.read(from, to);
      next_.tensors = {tensor_map(from), tensor_map(to)};
      work_.accesses = {Access{{"LDG"}, 0, 16, tensor(from), 16},
                        {{"STG"}, 16, 16, tensor(to), 16}};
      work_.access_count = symbol_ == "maps_by_tma" ? 0 : 2;
    } else if (step.verb == "branching") {
      driver().graphs_branch = true;
    } else if (step.verb == "replay_ns") {
      step.read(work_.ns_in_replay);
    } else if (step.verb == "indices") {  // zeros, in a pool that has other numbers before them
      constexpr std::size_t kBefore = 1 << 20;
      const void* pool = std::memset(allocate(kBefore + kTensorBytes), 0xFF, kBefore);
      next_.tensors[0] = {reinterpret_cast<std::uint64_t>(pool) + kBefore};
      work_.has_indices = true;
    } else if (step.verb == "waiting_ns") {
      step.read(work_.waiting_ns);
    } else if (step.verb == "if_altered") {
      work_.if_first_access_is_altered = step.value == "hang" ? Mishap::hang : Mishap::fault;
    } else {
      return false;
    }
    return true;
  }

  bool act(const Step& step) {
    if (step.verb == "init") {
      cuInit(0);
    } else if (step.verb == "launch") {
      launch(step.number());
    } else if (step.verb == "graph") {
      launch_graph(step);
    } else if (step.verb == "update") {
      updates_[step.number()] = next_;
    } else if (step.verb == "repeat") {
      for (int left = step.number(); left > 0; --left) run(step.body);
    } else if (step.verb == "thread") {
      std::thread([&] { run(step.body); }).join();
    } else if (step.verb == "operator") {
      const auto work = [&] { run(step.body); };
      step.value == "to" ? at::_ops::to_dtype_layout::call(work)
                         : torch::autograd::generated::MmBackward0::apply(work);
    } else if (step.verb == "fork") {
      if (fork() == 0) run(step.body);
      wait(nullptr);
    } else {
      return false;
    }
    return true;
  }

  // A module is loaded at its first launch. Without a cubin, it has only that kernel's symbol.
  void launch(int times) {
    cuInit(0);
    Tool* tool = driver().tool;
    const std::string image = cubin_.empty() ? symbol_ + '\0' : cubin_;
    const auto [entry, is_new] = modules_.try_emplace({image, gpu_}, Module{image, gpu_});
    Module* module = &entry->second;
    next_.function =
        &functions_.try_emplace({symbol_, module}, Function{symbol_, module}).first->second;
    // A graph's launches each need their own, and the others overwrite one.
    const auto on_device = [] {
      return new (allocate(sizeof(Work*))) Work*(new (allocate(sizeof(Work))) Work);
    };
    static Work* const* const kReused = on_device();
    Work* const* argument = captured_ != nullptr ? on_device() : kReused;
    **argument = work_;
    next_.argument = argument;
    if (tool == nullptr) return;
    if (is_new) tool->load(*module);
    for (; times > 0; --times) captured_ ? captured_->push_back(next_) : tool->launch(next_);
  }

  void launch_graph(const Step& step) {
    Graph graph;
    captured_ = &graph;
    run(step.body);
    captured_ = nullptr;
    Tool* tool = driver().tool;
    if (tool == nullptr) return;
    tool->instantiate(graph);
    for (const auto& [node, launch] : std::exchange(updates_, {})) {
      graph.at(node).tensors = launch.tensors;
      tool->update(graph, graph.at(node));
    }
    for (int left = step.number(); left > 0; --left) tool->launch(graph);
  }

  Launch next_;
  int gpu_ = 0;
  std::string cubin_;
  std::string symbol_;
  Work work_;
  std::map<std::pair<std::string, Module*>, Function> functions_;
  std::map<std::pair<std::string, int>, Module> modules_;
  Graph* captured_ = nullptr;
  std::map<int, Launch> updates_;
};

Program& program = *new Program;  // CUPTI's records point into it until the very end

}  // namespace
}  // namespace warpgauge::stand_in

int main(int /*count*/, char** words) {
  using namespace warpgauge::stand_in;
  program.run(parse(++words));
}
