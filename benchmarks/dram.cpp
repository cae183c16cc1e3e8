#include "kernels/dram.hpp"

#include <cmath>

#include "catalogue.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks::dram {
namespace {

namespace kernel = kernels::dram;

constexpr std::uint32_t kFillByte = 0x5A;  // cudaMemset can write nothing more varied
constexpr std::uint32_t kFillWord = kFillByte * 0x01010101;
constexpr float kScale = 0.37F;

// The ramp at either end of a launch weighs on smaller buffers.
std::uint64_t buffer_words(const Device& device) {
  return bytes_beyond_l2(device, 64) / kWordBytes;
}

Shape one_vector_per_thread(const Device& device, int threads = 256) {
  return {buffer_words(device) / kernel::kVectorWords / threads, threads};
}

bool tuned(const Point& point) { return point.is("impl", "tuned"); }

// Each buffer is read or written once, whole.
Case stream(const Device& device, int sources, int targets, Launch pass,
            std::vector<Instructions> holds) {
  const std::uint64_t each = buffer_words(device) * kWordBytes;
  const std::uint64_t bytes = each * (sources + targets);
  Case spec{.launch = std::move(pass),
            .work = {bytes, "byte"},
            .useful_bytes = bytes,
            .demands = {{Level::dram, bytes}},
            .code = {.scope = CodeScope::whole_kernel, .in_order = std::move(holds)},
            .predictions = {predict(Counter::dram_read_bytes, each * sources, each),
                            predict(Counter::dram_write_bytes, each * targets, each)}};
  // Large blocks turn the bus around less often, and small ones keep more loads in flight. Which
  // counts for more differs even between an H100 and an H200.
  if (targets > 0 && !spec.launch.routine) {
    for (const int threads : {128, 512, 1024})
      spec.other_shapes.push_back(one_vector_per_thread(device, threads));
  }
  return spec;
}

Case read(const Point& point, const Device& device) {
  const std::uint64_t words = buffer_words(device);
  constexpr std::uint64_t kBlockWords =
      std::uint64_t{kernel::kReadThreads} * kernel::kReadVectors * kernel::kVectorWords;
  const auto sums = [words](std::uint64_t each) {
    return output(words / each, [each, period = random_data()] {
      return tabulate(kPeriod,
                      [&](std::uint64_t i) { return periodic_sum(period, i * each, each); });
    });
  };
  Case spec =
      stream(device, 1, 0,
             tuned(point) ? launch(kernel::read(), {words / kBlockWords, kernel::kReadThreads},
                                   input(words, random_data), sums(kBlockWords))
                          : launch(kernel::vendor_read, input(words, random_data), sums(words),
                                   scratch(kernel::kVendorScratchBytes / kWordBytes), words),
             {{"LDG.128", kernel::kReadVectors}});
  spec.cache = Cache::cold;
  spec.placement.shared_bytes = kBlockSumBytes;
  return spec;
}

Case write(const Point& point, const Device& device) {
  const std::uint64_t words = buffer_words(device);
  const Buffer target = output(words, [] { return Words{kFillWord}; });
  return stream(device, 0, 1,
                tuned(point)
                    ? launch(kernel::write(), one_vector_per_thread(device), target, kFillWord)
                    : launch(kernel::vendor_write, target, kFillByte, words * kWordBytes),
                {{"STG.128"}});
}

Case copy(const Point& point, const Device& device) {
  const std::uint64_t words = buffer_words(device);
  const Buffer source = input(words, random_data);
  const Buffer target = output(words, random_data);
  return stream(device, 1, 1,
                tuned(point) ? launch(kernel::copy(), one_vector_per_thread(device), source, target)
                             : launch(kernel::vendor_copy, source, target, words * kWordBytes),
                {{"LDG.128"}, {"STG.128"}});
}

Case triad(const Point& point, const Device& device) {
  require(tuned(point) || kernel::has_vendor_triad(), "needs a build with CUB 2.8 (CUDA 12.9)");
  const std::uint64_t words = buffer_words(device);
  const Buffer b = input(words, [] { return random_floats(kPeriod, 1); });
  const Buffer c = input(words, [] { return random_floats(kPeriod, 2); });
  const Buffer a = output(words, [x = b->pattern(), y = c->pattern()] {
    return tabulate(kPeriod, [&](std::uint64_t i) {
      return std::bit_cast<std::uint32_t>(
          std::fma(kScale, std::bit_cast<float>(y[i]), std::bit_cast<float>(x[i])));
    });
  });
  return stream(device, 2, 1,
                tuned(point)
                    ? launch(kernel::triad(), one_vector_per_thread(device), a, b, c, kScale)
                    : launch(kernel::vendor_triad, a, b, c, kScale, words),
                {{"LDG.128", 2}, {"FFMA", kernel::kVectorWords}, {"STG.128"}});
}

Experiment ceiling(const char* op, const char* purpose, const Experiment::Definition& definition) {
  return Experiment("dram", purpose)
      .axis("op", {op})
      .axis("impl", {"tuned", "vendor"})
      .define(definition);
}

}  // namespace

std::vector<Experiment> experiments() {
  return {ceiling("read", "How fast can DRAM be read? The vendor is CUB's reduce.", read),
          ceiling("write", "How fast can DRAM be written? The vendor is cudaMemset.", write),
          ceiling("copy", "How fast can DRAM be copied? The vendor is cudaMemcpy.", copy),
          ceiling("triad", "How fast is a = b + s * c? The vendor is CUB's transform.", triad)};
}

}  // namespace warpgauge::benchmarks::dram
