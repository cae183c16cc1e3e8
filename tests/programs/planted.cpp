// warpgauge with one healthy case, and that case again with each fault that a proof is for.
#include "planted.hpp"

#include <cstdlib>
#include <thread>

#include <cuda_runtime_api.h>

#include "kernels/runner.hpp"
#include "planted_kernels_facts.hpp"
#include "warpgauge/experiment.hpp"

namespace warpgauge::planted {
namespace {

constexpr std::uint32_t kRounds = 4096;
constexpr std::uint32_t kPeriod = 61;

Words words() { return random_words(kPeriod, 1); }

Words sums() {
  Words totals = words();
  for (std::uint32_t& total : totals) {
    const std::uint32_t word = std::exchange(total, 0);
    for (std::uint32_t i = 0; i < kRounds * kLoadsPerRound; ++i) total = total * 3 + word;
  }
  return totals;
}

Case sum(Fault fault, std::uint64_t blocks = 3, const Buffer& cycles = nullptr) {
  const std::uint64_t threads = blocks * kThreads;
  const std::uint64_t bytes = threads * kRounds * kLoadsPerRound * 4;
  return {.launch = launch(sum_with(fault), {blocks, kThreads}, input(threads, words),
                           output(threads, sums), cycles, kRounds),
          .work = {bytes, "byte"},
          .useful_bytes = bytes,
          .placement = {.shared_bytes = kAny},
          .code = {.holds = {{"LDS", kLoadsPerRound}}},
          .predictions = {predict(Counter::shared_load_wavefronts, bytes / 128)},
          .level = MemoryLevel::l1};
}

// Shared-memory traffic, passed off as DRAM's.
Case not_from_dram(const Device& device) {
  Case spec = sum(Fault::none, std::uint64_t{4} * device.sm_count);
  spec.level = MemoryLevel::dram;
  return spec;
}

// A two-way bank conflict that is not there.
Case no_conflict(const Device& /*device*/) {
  Case spec = sum(Fault::none);
  spec.predictions.front().value *= 2;
  return spec;
}

Case too_much_shared(const Device& device) {
  Case spec = sum(Fault::none);
  spec.launch.shape.dynamic_shared_bytes = device.shared_bytes_per_sm;
  return spec;
}

Case too_much_memory(const Device& device) {
  Case spec = sum(Fault::none);
  spec.launch.arguments.front() = input(device.memory_bytes, words);
  return spec;
}

// The case's kernel, behind a library call that first calls `before` with its arguments.
Case launched_after(Case spec, const std::function<void(void** arguments)>& before) {
  spec.launch.routine = [before, kernel = spec.launch](cudaStream_t stream, void** arguments) {
    before(arguments);
    return cudaLaunchKernel(kernel.kernel.entry, dim3(kernel.shape.blocks), dim3(kThreads),
                            arguments, 0, stream);
  };
  return spec;
}

// The host dawdles before every launch, for far longer than the kernel runs.
Case slow_host(const Device& /*device*/) {
  return launched_after(sum(Fault::none), [](void** /*arguments*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  });
}

// One sample fits the queue behind a blocked stream, but five do not.
Case many_kernels(const Device& /*device*/) {
  const auto hundreds = +[](cudaStream_t stream) {
    for (int i = 0; i < 300; ++i) kernels::runner::spin(stream, 1, 4000);
    return cudaGetLastError();
  };
  return {.launch = launch(hundreds), .work = {1, "call"}};
}

// Every other launch is far shorter, as when a chase lands on another SM.
Case uneven_latency(const Device& /*device*/) {
  Case spec = sum(Fault::none, 1, cycle_counts(1));
  spec.launch.arguments.at(1) = scratch(kThreads);  // the sums differ too
  return launched_after(spec, [launches = 0](void** arguments) mutable {
    if (++launches % 2 == 0) *static_cast<std::uint32_t*>(arguments[3]) = kRounds / 4;
  });
}

// A long launch, which ends by itself.
Case spin(std::uint64_t nanoseconds) {
  return {.launch = launch(&kernels::runner::spin, 1, nanoseconds), .work = {nanoseconds, "ns"}};
}

Suite suite() {
  std::vector<Experiment> all;
  const auto add = [&](const char* axis, const char* name, const auto& define) {
    all.push_back(Experiment("planted", name)
                      .axis(axis, {name})
                      .define([=](const Point&, const Device& device) { return define(device); }));
  };
  const auto with = [](Fault fault, std::uint64_t blocks = 3, const Buffer& cycles = nullptr) {
    return [=](const Device&) { return sum(fault, blocks, cycles); };
  };
  add("fault", "wrong_word", with(Fault::wrong_word));
  add("fault", "unwritten_word", with(Fault::unwritten_word));
  add("fault", "local_array", with(Fault::local_array));
  add("fault", "hoisted_loads", with(Fault::hoisted_loads));
  add("fault", "not_from_dram", not_from_dram);
  add("fault", "early_clock", with(Fault::early_clock, 1, cycle_counts(1)));
  add("fault", "trap", with(Fault::trap));
  add("counted", "no_conflict", no_conflict);
  add("unfit", "shared", too_much_shared);
  add("unfit", "memory", too_much_memory);
  add("slow", "spin", [](const Device&) { return spin(3'000'000'000); });
  add("slow", "loop", [](const Device& device) { return spin(600'000'000 / device.slowdown); });
  add("healthy", "throughput", with(Fault::none));
  add("healthy", "latency", with(Fault::none, 1, cycle_counts(1)));
  add("healthy", "slow_host", slow_host);
  add("healthy", "many_kernels", many_kernels);
  add("healthy", "uneven_latency", uneven_latency);
  // Only compute-sanitizer is sure to see these.
  add("hazard", "overrun", with(Fault::overrun));
  add("hazard", "race", with(Fault::race));
  Suite planted = make_suite(all, planted_kernels_facts());
  planted.built_in = std::getenv("PLANTED_AS_BUILT_IN") != nullptr;
  return planted;
}

}  // namespace
}  // namespace warpgauge::planted

int main(int argc, char** argv) {
  return warpgauge::run_program(argc, argv, warpgauge::planted::suite());
}
