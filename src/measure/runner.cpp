#include "measure/runner.hpp"

#include <numeric>
#include <set>

#include <fmt/format.h>

#include "measure/fixture.hpp"
#include "measure/gpu.hpp"
#include "measure/kernel_info.hpp"
#include "measure/stopwatch.hpp"
#include "measure/workspace.hpp"
#include "results/counters.hpp"
#include "version.hpp"

namespace warpgauge::measure {
namespace {

void fail(CaseRecord& record, const std::string& reason) {
  record.status = Status::failed;
  record.reason = record.reason ? *record.reason + "; " + reason : reason;
}

// A fault found earlier outranks a skip.
void skip(CaseRecord& record, const std::string& reason) {
  if (record.status == Status::failed) return;
  record.status = Status::skipped;
  record.reason = reason;
}

void note(CaseRecord& record, Verdict Proofs::*which, const char* name, Proof proof) {
  record.proofs.*which = proof.verdict;
  record.observations.merge(proof.observations);
  if (proof.verdict == Verdict::failed)
    fail(record, fmt::format("{} proof: {}", name, proof.reason));
}

std::map<std::string, double> counters_of(const Case& spec, const Device& device,
                                          const Sample& sample) {
  const auto work = static_cast<double>(spec.work.count);
  std::map<std::string, double> values = {
      {counters::kItemsPerSecond, work / sample.seconds},
      {counters::kSmClockHz, sample.sm_clock_hz},
      {counters::kThrottled, sample.throttled_by.empty() ? 0 : 1}};
  if (spec.useful_bytes > 0) {
    values[counters::kBytesPerSecond] = static_cast<double>(spec.useful_bytes) / sample.seconds;
  }
  if (const auto& cycles = sample.cycle_counts; !cycles.empty()) {
    values[counters::kCyclesPerAccess] = std::accumulate(cycles.begin(), cycles.end(), 0.0) / work;
  }
  if (const auto peak = share_of_peak(spec, device, sample)) {
    values[counters::kShareOfPeak] = peak->share;
  }
  return values;
}

void warn_of_throttling(const std::vector<Sample>& samples, CaseRecord& record) {
  std::set<std::string> reasons;
  int throttled = 0;
  for (const Sample& sample : samples) {
    reasons.insert(sample.throttled_by.begin(), sample.throttled_by.end());
    if (!sample.throttled_by.empty()) ++throttled;
  }
  if (throttled == 0) return;
  record.warnings.push_back(fmt::format("throttled in {} of {} samples ({})", throttled,
                                        samples.size(), fmt::join(reasons, ", ")));
}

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

  CaseRecord run(const Entry& entry) {
    CaseRecord record{.name = entry.name, .revision = entry.revision};
    try {
      prove_and_time(entry.define(device_), record);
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
  void prove_and_time(const Case& spec, CaseRecord& record) {
    record.work = {spec.work.count, spec.work.unit, spec.useful_bytes, footprint_bytes(spec),
                   spec.cache == Cache::cold ? "cold" : "warm"};
    prove_kernel(spec, record);

    const Workspace workspace(spec, pool_, stream_.get());
    const auto enqueue = [&] { workspace.enqueue(spec.launch); };
    const int launches = stopwatch_.calibrate(enqueue, spec.cache);
    std::vector<Sample> samples;
    record.rows = run_fixture(record.name, repetitions_, launches, [&] {
      Sample& sample = samples.emplace_back(stopwatch_.time(enqueue, spec.cache, launches));
      sample.cycle_counts = workspace.read_cycle_counts();
      return Repetition{sample.seconds, counters_of(spec, device_, sample)};
    });

    note(record, &Proofs::output, "output", workspace.prove_output());
    note(record, &Proofs::physics, "physics", prove_physics(spec, device_, samples));
    if (const auto peak = share_of_peak(spec, device_, samples.at(0))) {
      record.work->peak_level = to_string(peak->level);
    }
    record.warnings = stopwatch_.warnings();
    warn_of_throttling(samples, record);
  }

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
  bool held_memory_ = false;  // whether earlier cases may have left buffers in the pool
};

}  // namespace

void measure_cases(std::span<const Entry* const> entries, CodeCatalogue catalogue,
                   const Settings& settings, const supervise::Journal& journal) {
  Runner runner(catalogue, settings);
  journal.describe({.context = start_benchmark_library(settings.program),
                    .device = runner.device(),
                    .build = runner.build()});
  for (const Entry* entry : entries) {
    journal.begin({.name = entry->name, .revision = entry->revision});
    journal.finish(runner.run(*entry));
    if (cudaDeviceSynchronize() != cudaSuccess) return;
  }
}

}  // namespace warpgauge::measure
