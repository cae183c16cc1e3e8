#include "measure/runner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "measure/case_record.hpp"
#include "measure/fixture.hpp"
#include "measure/gpu.hpp"
#include "measure/kernel_info.hpp"
#include "measure/profiler.hpp"
#include "measure/stopwatch.hpp"
#include "measure/tuning.hpp"
#include "measure/workspace.hpp"
#include "version.hpp"

namespace warpgauge::measure {
namespace {

class Runner {
 public:
  Runner(CodeCatalogue catalogue, const Settings& settings)
      : catalogue_(catalogue),
        repetitions_(settings.repetitions),
        device_(open_device(settings.device)),
        nvml_(device_.uuid),
        stream_(make_stream()),
        stopwatch_(device_, nvml_, stream_.get()) {}

  [[nodiscard]] const Device& device() const { return device_; }

  [[nodiscard]] Build build() const {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return {version(), commit(), version_text(CUDART_VERSION),
            nvml_.driver_version().value_or("for CUDA " + version_text(driver))};
  }

  // Throws where they cannot be read, which may show only on trying.
  void use_counters(int device) {
    std::unique_ptr<Profiler> profiler = Profiler::open(device);
    profiler->count([] {}, [] {});
    profiler_ = std::move(profiler);
  }

  CaseRecord run(const Entry& entry) {
    CaseRecord record{.name = entry.name, .revision = entry.revision};
    try {
      carry_out(entry.define(device_), record);
    } catch (const Unsupported& reason) {
      skip(record, reason.what());
    } catch (const CudaError& error) {
      if (error.code() != cudaErrorMemoryAllocation) {
        fail(record, error.what());
      } else if (held_memory_ && pool_.free_idle()) {
        held_memory_ = false;
        stopwatch_.warm_up();
        return run(entry);
      } else {
        skip(record, fmt::format("too little free device memory; its buffers alone take {} MiB",
                                 record.work.value_or(WorkRecord{}).footprint_bytes >> 20));
      }
    } catch (const std::exception& error) {
      fail(record, error.what());
    }
    held_memory_ = true;
    if (record.status != Status::ok) record.rows.clear();
    return record;
  }

 private:
  void carry_out(Case spec, CaseRecord& record) {
    record.work = {spec.work.count, spec.work.unit, spec.useful_bytes, footprint_bytes(spec),
                   spec.cache == Cache::cold ? "cold" : "warm"};
    record.work->steady = spec.steady;
    if (!spec.launch.routine)
      fit_reservation(configure_kernel(spec.launch, device_).localSizeBytes);
    const Workspace workspace(spec, pool_, stream_.get());
    keep_fastest(spec, workspace, stopwatch_, device_);
    prove_kernel(spec, record);
    if (spec.observe) {
      record.observations.merge(spec.observe(probe(spec, workspace)));
      record.proofs.physics = Verdict::not_applicable;
    } else {
      time(spec, workspace, record);
    }
    note(record, &Proofs::output, "output", workspace.prove_output());
    if (profiler_ && !spec.observe) count(spec, workspace, record);
  }

  // A frame is reserved for every thread that the GPU can hold, and stays so after its kernel.
  void fit_reservation(std::uint64_t frame_bytes) {
    if (stack_limit() <= std::max(first_stack_limit_, frame_bytes)) return;
    release_local_memory();
    stopwatch_.warm_up();  // and so outlast the slowdown that follows freeing memory
  }

  void release_local_memory() const {
    check(cudaDeviceSetLimit(cudaLimitStackSize, first_stack_limit_), "releasing local memory");
  }

  static std::uint64_t stack_limit() {
    std::size_t bytes = 0;
    check(cudaDeviceGetLimit(&bytes, cudaLimitStackSize), "asking about local memory");
    return bytes;
  }

  void time(const Case& spec, const Workspace& workspace, CaseRecord& record) {
    const auto enqueue = [&] { workspace.enqueue(spec.launch); };
    const int launches = stopwatch_.calibrate(enqueue, conditions_of(spec));
    std::vector<Sample> samples;
    record.rows = run_fixture(record.name, repetitions_, launches, [&] {
      Sample& sample = samples.emplace_back();
      // Cycles and time also disagree when another process takes the GPU for a moment. A fault in
      // the case shows every time.
      for (int tries = 0; tries < 3; ++tries) {
        sample = stopwatch_.time(enqueue, conditions_of(spec), launches);
        sample.cycle_counts = workspace.read_cycle_counts();
        if (sample.cycle_counts.empty() ||
            prove_physics(spec, device_, {&sample, 1}).verdict != Verdict::failed)
          break;
      }
      return Repetition{sample.seconds, counters_of(spec, device_, sample)};
    });
    note(record, &Proofs::physics, "physics", prove_physics(spec, device_, samples));
    if (const auto peak = share_of_peak(spec, device_, samples.at(0))) {
      record.work->peak_level = to_string(peak->level);
    }
    record.warnings = stopwatch_.warnings();
    warn_of_throttling(samples, record);
  }

  void count(const Case& spec, const Workspace& workspace, CaseRecord& record) {
    const auto enqueue = [&] { workspace.enqueue(spec.launch); };
    const auto prepare = [&] {
      stopwatch_.prepare_caches(enqueue, spec.cache);
      wait();
    };
    record.counted = profiler_->count(prepare, probe(spec, workspace).launch);
    for (const Prediction& prediction : spec.predictions) {
      record.predicted[metric_of(prediction.counter).name] = prediction.value;
    }
    note(record, &Proofs::counters, "counters", prove_counters(spec.predictions, record.counted));
  }

  [[nodiscard]] Probe probe(const Case& spec, const Workspace& workspace) const {
    return {.launch =
                [&] {
                  workspace.enqueue(spec.launch);
                  wait();
                },
            .read = std::bind_front(&Workspace::read, &workspace),
            .free_memory_bytes = free_memory_bytes,
            .release_local_memory = std::bind_front(&Runner::release_local_memory, this),
            .runtime_knows = runtime_knows};
  }

  void wait() const { check(cudaStreamSynchronize(stream_.get()), "running the kernel"); }

  void prove_kernel(const Case& spec, CaseRecord& record) const {
    if (spec.launch.routine) {
      record.proofs.placement = record.proofs.code = Verdict::not_applicable;
      return;
    }
    const KernelInfo info = load_kernel(spec.launch, device_, catalogue_);
    record.kernel = info.kernel;
    record.launch = info.launch;
    note(record, &Proofs::placement, "placement",
         prove_placement(spec.placement, info.kernel, info.launch));
    note(record, &Proofs::code, "code", prove_code(spec.code, info.facts));
  }

  CodeCatalogue catalogue_;
  int repetitions_;
  Device device_;
  Nvml nvml_;
  Stream stream_;
  Stopwatch stopwatch_;
  MemoryPool pool_;
  std::unique_ptr<Profiler> profiler_;
  std::uint64_t first_stack_limit_ = stack_limit();
  bool held_memory_ = false;  // whether earlier cases may have left buffers in the pool
};

}  // namespace

void measure_cases(std::span<const Entry* const> entries, CodeCatalogue catalogue,
                   const Settings& settings, const supervise::Journal& journal) {
  Runner runner(catalogue, settings);
  journal.describe({.context = start_benchmark_library(settings.program),
                    .device = runner.device(),
                    .build = runner.build()});
  try {
    if (settings.counters) runner.use_counters(settings.device);
  } catch (const std::runtime_error& error) {
    journal.notice(
        fmt::format("no hardware counters: {}. The run went on without them.", error.what()));
  }
  for (const Entry* entry : entries) {
    journal.begin({.name = entry->name, .revision = entry->revision});
    journal.finish(runner.run(*entry));
    if (cudaDeviceSynchronize() != cudaSuccess) return;
  }
}

}  // namespace warpgauge::measure
