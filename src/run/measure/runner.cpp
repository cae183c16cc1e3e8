#include "run/measure/runner.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include <fmt/format.h>

#include "result/counters.hpp"
#include "run/measure/bench_case.hpp"
#include "run/measure/bench_session.hpp"
#include "run/measure/captured_kernels.hpp"
#include "run/measure/case_record.hpp"
#include "run/measure/ceiling.hpp"
#include "run/measure/counter_reader.hpp"
#include "run/measure/cuda_errors.hpp"
#include "run/measure/expectations.hpp"
#include "run/measure/fixture.hpp"
#include "run/measure/gpu.hpp"
#include "run/measure/gpu_context.hpp"
#include "run/measure/kernel_info.hpp"
#include "run/measure/stopwatch.hpp"
#include "run/measure/tuning.hpp"
#include "run/measure/watchdog.hpp"
#include "run/measure/workspace.hpp"
#include "run/supervise/problems.hpp"

namespace warpgauge::measure {
namespace {

class Runner {
 public:
  Runner(CodeCatalogue catalogue, int repetitions, Device device, const GpuContext& gpu)
      : catalogue_(catalogue),
        repetitions_(repetitions),
        device_(std::move(device)),
        stream_(gpu.stream()),
        stopwatch_(device_, gpu.nvml(), stream_) {}

  // Throws where they cannot be read, which may show only on trying.
  void use_counters(int device) {
    std::unique_ptr<CounterReader> profiler = CounterReader::open(device);
    profiler->count([] {}, [] {});
    profiler_ = std::move(profiler);
  }

  CaseRecord run(const Entry& entry) {
    CaseRecord record = record_of(entry);
    try {
      cudaGetLastError();  // which a benchmark function may have left behind
      stopwatch_.begin_case();
      if (entry.body) {
        call_function(entry, record);
      } else {
        carry_out(fitted(entry, record), record);
      }
    } catch (const Unsupported& reason) {
      skip(record, reason.what());
    } catch (const CudaError& error) {
      if (error.code() == cudaErrorMemoryAllocation && give_back_memory()) return run(entry);
      note(record, error);
    } catch (const std::exception& error) {
      fail(record, error.what());
    }
    held_memory_ = true;
    if (record.status != Status::ok) record.rows.clear();
    return record;
  }

 private:
  Case fitted(const Entry& entry, CaseRecord& record) {
    Device device = device_;
    if (device.watchdog) {
      note(record, entry.define(device));  // for the reason, should the trial not fit
      device.slowdown =
          slowdown_for_watchdog(entry, device, std::bind_front(&Runner::try_out, this));
      if (device.slowdown > 1) {
        add_warning(record, {WarningKind::watchdog,
                             fmt::format("shortened {} times for the display's watchdog",
                                         device.slowdown)});
      }
    }
    return entry.define(device);
  }

  double try_out(const Case& spec) {
    prepare(spec);
    const Workspace workspace(spec, pool_, stream_);
    wait();
    const auto seconds = [&] {
      const auto start = std::chrono::steady_clock::now();
      probe(spec, workspace).launch();
      return supervise::Seconds(std::chrono::steady_clock::now() - start).count();
    };
    // The first launch also reserves local memory, so it counts only if it forbids a second.
    const double first = seconds();
    return first > 2 * kLongestWatchedLaunchSeconds ? first : seconds();
  }

  // For when another process has taken memory since the run began. False if a second try would find
  // no more room.
  bool give_back_memory() {
    if (!std::exchange(held_memory_, false)) return false;
    const bool reserved = stack_limit() > first_stack_limit_;
    if (!pool_.free_idle() && !reserved) return false;
    release_local_memory();
    stopwatch_.warm_up();
    return true;
  }

  void carry_out(Case spec, CaseRecord& record) {
    note(record, spec);
    prepare(spec);
    const Workspace workspace(spec, pool_, stream_);
    // The CPU works out the references meanwhile, unless the host has a part in the case.
    auto references =
        std::async(spec.observe || spec.launch_blocks ? std::launch::deferred : std::launch::async,
                   &Workspace::references, &workspace);
    keep_fastest(spec, workspace, stopwatch_, device_);
    prove_kernel(spec, record);
    if (spec.observe) {
      record.observations.merge(spec.observe(probe(spec, workspace)));
      record.proofs.physics = Verdict::not_applicable;
    } else {
      time(spec, workspace, sampling_of(spec, workspace), record);
    }
    note(record, &Proofs::output, "output", workspace.prove_output(references.get()));
    if (profiler_ && !spec.observe) count(spec, workspace, sampling_of(spec, workspace), record);
  }

  // The function makes its own buffers, and calls back for the measurement while they are alive.
  void call_function(const Entry& entry, CaseRecord& record) {
    pool_.free_idle();  // what the function allocates itself, the pool could not make room for
    BenchSession session(device_, stream_, [&](BenchSession& called, const Case& spec) {
      carry_out(called, spec, entry.expectations, record);
    });
    entry.body(device_, session);
    if (!session.has_run()) throw std::logic_error("the function did not call state.run()");
  }

  void carry_out(const BenchSession& session, Case spec,
                 const std::vector<KernelExpectation>& expectations, CaseRecord& record) {
    const detail::Declarations& declared = session.declared();
    note(record, spec);
    record.work->footprint_bytes = footprint_bytes(declared);
    prepare(spec);
    const Workspace workspace(spec, pool_, stream_);
    Sampling sampling = sampling_of(spec, workspace);
    sampling.restore = session.restorer();
    stopwatch_.warm_up();  // the GPU was idle while the host made the inputs and the references
    const auto ceiling = measure_ceiling(declared, sampling, stopwatch_, pool_, stream_);
    time(spec, workspace, sampling, record, ceiling);
    note(record, &Proofs::output, "output", session.prove_output(probe(spec, workspace).launch));
    if (profiler_) count(spec, workspace, sampling, record);

    // A call that waits for its stream is an error in a capture, at which many programs exit.
    CapturedKernels found;
    if (declared.capture && !stopwatch_.launches_block()) {
      found = capture_kernels(spec.launch, capture_stream_.get(), device_, catalogue_);
    }
    note_kernels(record, found, expectations);
  }

  [[nodiscard]] Sampling sampling_of(const Case& spec, const Workspace& workspace) const {
    Sampling sampling{spec.cache, spec.launch_blocks, workspace.counts_cycles()};
    if (spec.empty_l1) {
      sampling.restore = [this] {
        const auto shared_bytes = static_cast<int>(device_.max_shared_bytes_per_block);
        check(kernels::runner::empty_l1(stream_, device_.sm_count, shared_bytes), "emptying L1");
      };
    }
    return sampling;
  }

  // Loads the case's kernel, and makes room for its buffers and its stack.
  void prepare(const Case& spec) {
    const std::uint64_t stack_bytes =
        spec.launch.is_library_call() ? 0 : configure_kernel(spec.launch, device_).localSizeBytes;
    const bool freed = pool_.make_room(require_memory(spec, stack_bytes, device_));
    // A larger stack stays reserved after its kernel.
    const bool reserved = stack_limit() > std::max(first_stack_limit_, stack_bytes);
    if (reserved) release_local_memory();
    if (freed || reserved) stopwatch_.warm_up();  // outlasts the slowdown that follows freeing
  }

  void release_local_memory() const {
    check(cudaDeviceSetLimit(cudaLimitStackSize, first_stack_limit_), "releasing local memory");
  }

  static std::uint64_t stack_limit() {
    std::size_t bytes = 0;
    check(cudaDeviceGetLimit(&bytes, cudaLimitStackSize), "asking about local memory");
    return bytes;
  }

  // `ceiling` is in bytes per second.
  void time(Case& spec, const Workspace& workspace, const Sampling& sampling, CaseRecord& record,
            std::optional<double> ceiling = {}) {
    const auto enqueue = [&] { workspace.enqueue(spec.launch); };
    Series series = stopwatch_.calibrate(enqueue, sampling);
    std::vector<Sample> samples;
    record.rows = run_fixture(record.name, repetitions_, series.sampling.launches, [&] {
      const int wanted = repetitions_ - static_cast<int>(samples.size());
      const Sample& sample = samples.emplace_back(possible_sample(spec, device_, [&] {
        Sample taken = stopwatch_.next(enqueue, series, wanted);
        taken.seconds /= std::max(1, spec.launch.graph_nodes);
        taken.cycle_counts = workspace.read_cycle_counts();
        return taken;
      }));
      if (samples.size() == 1) discount_l2_hits(spec, device_, sample);
      Repetition repetition{sample.seconds, counters_of(spec, device_, sample)};
      if (ceiling) {
        repetition.counters[counters::kShareOfCeiling] =
            repetition.counters.at(counters::kBytesPerSecond) / *ceiling;
      }
      return repetition;
    });
    record.level = spec.level;
    note(record, &Proofs::physics, "physics", prove_physics(spec, device_, samples));
    if (const auto peak = share_of_peak(spec, device_, samples.at(0))) {
      note(record, spec, *peak);
    }
    for (const Warning& warning : stopwatch_.warnings()) add_warning(record, warning);
    warn_of_throttling(samples, record);
  }

  void count(const Case& spec, const Workspace& workspace, const Sampling& sampling,
             CaseRecord& record) {
    const auto enqueue = [&] { workspace.enqueue(spec.launch); };
    const auto prepare = [&] {
      stopwatch_.prepare_caches(enqueue, sampling);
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
                  workspace.enqueue_once(spec.launch);
                  wait();
                },
            .read = std::bind_front(&Workspace::read, &workspace),
            .free_memory_bytes = free_memory_bytes,
            .release_local_memory = std::bind_front(&Runner::release_local_memory, this),
            .runtime_knows = runtime_knows};
  }

  void wait() const { check(cudaStreamSynchronize(stream_), "running the kernel"); }

  void prove_kernel(const Case& spec, CaseRecord& record) const {
    if (spec.launch.is_library_call()) {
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
  cudaStream_t stream_;
  // It outlives every case, since a library's handle remembers the last stream that it was given.
  Stream capture_stream_ = make_stream(cudaStreamNonBlocking);
  Stopwatch stopwatch_;
  MemoryPool pool_{device_, allocate_words};
  std::unique_ptr<CounterReader> profiler_;
  std::uint64_t first_stack_limit_ = stack_limit();
  bool held_memory_ = false;  // whether earlier cases may have left buffers in the pool
};

// Whether the case would have had larger buffers on a GPU whose memory is free.
bool shrank(const Entry& entry, Device device, const CaseRecord& record) try {
  if (entry.body) return false;
  const std::uint64_t usually_free = usually_free_bytes(device);
  if (device.free_memory_bytes >= usually_free || record.status != Status::ok) return false;
  const std::uint64_t as_it_is = footprint_bytes(entry.define(device));
  device.free_memory_bytes = usually_free;
  return as_it_is < footprint_bytes(entry.define(device));
} catch (const Unsupported&) {
  return false;
}

}  // namespace

void measure_cases(const Plan& plan, const supervise::Assignment& assignment,
                   const supervise::Journal& journal) try {
  GpuContext gpu(assignment, journal);
  Device device = gpu.device();
  device.watchdog = device.watchdog || plan.assume_watchdog;
  journal.describe(
      {.context = start_benchmark_library(plan.program), .device = device, .build = gpu.build()});
  if (assignment.cases.empty()) return;
  gpu.warn_of_device();
  Runner runner(plan.catalogue, assignment.settings.repetitions, device, gpu);
  gpu.check_for_others();
  try {
    if (assignment.settings.counters) runner.use_counters(assignment.device);
  } catch (const std::runtime_error& error) {
    journal.notice(
        fmt::format("no hardware counters, so the run went on without: {}", error.what()));
  }
  for (const std::size_t index : assignment.cases) {
    const Entry& entry = *plan.entries[index];
    journal.begin(record_of(entry));
    CaseRecord record = runner.run(entry);
    if (cudaDeviceSynchronize() != cudaSuccess) return journal.finish(record);

    // At once, because an idle GPU lowers its clocks and the generation of its link.
    if (index == assignment.cases.back()) journal.readings(gpu.nvml().readings());
    const bool contended_before = gpu.contended();
    try {
      if (record.status == Status::failed || index == assignment.cases.back())
        gpu.check_for_others();
      gpu.check_for_others_if_due();
    } catch (const CudaError&) {
      return journal.finish(record);  // a fresh process goes on, or says what is wrong
    }
    if (contended_before || gpu.contended()) {
      note_contention(record);
    } else if (plan.built_in && has_failed_proof(record)) {
      if (const auto text = explain_failed_proof(device, gpu.build()))
        journal.warn({.text = *text});
    }
    if (shrank(entry, device, record)) {
      add_warning(record, {WarningKind::low_memory, "smaller buffers for lack of free memory"});
      journal.warn(
          {WarningKind::low_memory,
           message(Problem::buffers_shrunk, {std::to_string(device.free_memory_bytes >> 20)})});
    }
    journal.finish(record);
  }
} catch (const CudaError& error) {
  throw std::runtime_error(explain_unusable(error.code()));
}

}  // namespace warpgauge::measure
