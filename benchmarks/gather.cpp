#include "gather.hpp"

#include "catalogue.hpp"
#include "kernels/gather.hpp"
#include "support.hpp"

namespace warpgauge::benchmarks::gather {
namespace {

namespace kernel = kernels::gather;

constexpr std::uint64_t kBlockBytes =
    std::uint64_t{kernel::kVectorsPerBlock} * kernel::kVectorBytes;
constexpr std::uint64_t kVectorWords = kernel::kVectorBytes / kWordBytes;

kernel::Rows rows_of(std::uint64_t span, std::uint64_t row_bytes) {
  return {std::countr_zero(span / row_bytes), std::countr_zero(row_bytes / kernel::kVectorBytes)};
}

Words block_sums(std::uint64_t span, std::uint64_t row_bytes, std::uint64_t blocks) {
  const kernel::Rows rows = rows_of(span, row_bytes);
  const Words data = random_data();
  const std::uint32_t row_vectors = 1U << rows.vector_bits;
  const Words of_row = tabulate(kPeriod, [&](std::uint64_t first) {
    return periodic_sum(data, first, row_vectors * kVectorWords);
  });
  return tabulate(blocks, [&](std::uint32_t block) {
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < kernel::kVectorsPerBlock; i += row_vectors) {
      sum += of_row[rows.place_of(block * kernel::kVectorsPerBlock + i) * kVectorWords % kPeriod];
    }
    return sum;
  });
}

Case moving_rows(Launch pass, std::uint64_t bytes, const char* access, Counter sectors) {
  return {
      .launch = std::move(pass),
      .work = {bytes, "byte"},
      .useful_bytes = bytes,
      .placement = {.shared_bytes = kBlockSumBytes},
      .code = {.scope = CodeScope::whole_kernel, .holds = {{access, kernel::kVectorsPerThread}}},
      .predictions = {predict(sectors, bytes / kSectorBytes)},
      .level = MemoryLevel::dram};
}

Case gather_rows(const Point& point, const Device& device) {
  // The CPU follows every row for the reference, and more would only take longer.
  constexpr std::uint64_t kMostRows = 4 << 20;
  const std::uint64_t span = bytes_beyond_l2(device, 16);
  const std::uint64_t row_bytes = point.number("bytes");
  return read_rows(Home::device, span, row_bytes, std::min(span, kMostRows * row_bytes));
}

Case scatter_rows(const Point& point, const Device& device) {
  const std::uint64_t span = bytes_beyond_l2(device, 16);
  const Buffer data = output(span / kWordBytes, [] {
    return tabulate(kernel::kStoredPeriod * kVectorWords,
                    [](std::uint64_t word) { return word / kVectorWords; });
  });
  return moving_rows(launch(kernel::scatter(), {span / kBlockBytes, kernel::kThreads}, data,
                            rows_of(span, point.number("bytes"))),
                     span, "STG.128", Counter::global_store_sectors);
}

Experiment by_row_size(const char* op, const char* purpose,
                       const Experiment::Definition& definition) {
  return Experiment("gather", purpose)
      .axis("op", {op})
      .axis("bytes", {32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384})
      .quick([](const Point& point) { return point.number("bytes") == 128; })
      .define(definition);
}

}  // namespace

Case read_rows(Home home, std::uint64_t span, std::uint64_t row_bytes, std::uint64_t bytes) {
  const std::uint64_t blocks = bytes / kBlockBytes;
  Case spec = moving_rows(
      launch(kernel::gather(), {blocks, kernel::kThreads},
             moved_to(home, input(span / kWordBytes, random_data)),
             output(blocks, [=] { return remembered<block_sums>(span, row_bytes, blocks); }),
             rows_of(span, row_bytes)),
      bytes, "LDG.128", Counter::global_load_sectors);
  spec.cache = Cache::cold;
  spec.demands = {{Level::l1, bytes, true}};
  return spec;
}

std::vector<Experiment> experiments() {
  return {by_row_size("gather", "How fast are rows of this many bytes read from random places?",
                      gather_rows),
          by_row_size("scatter", "How fast are rows of this many bytes written to random places?",
                      scatter_rows),
          Experiment("gather", "Does the L2 fetch granularity, in bytes, matter to small rows?")
              .axis("op", {"gather"})
              .axis("bytes", {32, 64})
              .axis("fetch", {32, 64, 128})
              .quick([](const Point& point) { return point.number("fetch") == 32; })
              .define([](const Point& point, const Device& device) {
                Case spec = gather_rows(point, device);
                spec.launch.l2_fetch_bytes = point.number("fetch");
                return spec;
              })};
}

}  // namespace warpgauge::benchmarks::gather
