#include <mutex>

#include "profile/cupti_interface.hpp"
#include "profile/replay/gpu/instrument.hpp"

namespace warpgauge::profile {
namespace {

class ReplayTimer : public Instrument {
 public:
  explicit ReplayTimer(Library cupti) : api_{cupti} {
    only = this;
    api_.register_buffers(cupti::lend_buffer, read_buffer);
    api_.enable(cupti::kConcurrentKernel);
  }

  Reply measure(ReplayedLaunch& launch, const std::string& cubin, const Order& order) override {
    Reply reply{.marks = order.marks};
    for (int repetition = 0; repetition < order.repetitions; ++repetition) {
      if (repetition == 0 || order.cache == CacheState::after_loading) launch.load(cubin);
      if (order.shared_bytes != 0) launch.pad_shared_memory(order.shared_bytes);
      if (order.cache == CacheState::only_restored) flush_l2();
      launch.restore(order.most_bytes);
      for (const auto& [address, word] : order.marks)
        WARPGAUGE_DRIVER(cuMemcpyHtoD)(address, &word, sizeof word);
      if (order.cache == CacheState::flushed) flush_l2();
      if (order.cache == CacheState::clean) clean_l2();
      // One launch does not bring L2 to the state that a loop of them keeps it in.
      const int warm_ups = order.cache == CacheState::after_same_launch ? 3 : 0;
      for (int done = 0; done < warm_ups; ++done) launch.launch(order.grid);
      launch.launch(order.grid);
      reply.times_ns.push_back(last_time());
    }
    for (auto& [address, word] : reply.marks)
      WARPGAUGE_DRIVER(cuMemcpyDtoH)(&word, address, sizeof word);
    return reply;
  }

 private:
  static void read_buffer(void* /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
    const std::scoped_lock lock(only->mutex_);
    for (const cupti::KernelRecord* record = nullptr;
         only->api_.next_record.attempt(buffer, used, &record) == 0;) {
      if (record->kind != cupti::kConcurrentKernel || record->start < only->last_start_) continue;
      only->last_start_ = record->start;
      only->last_ns_ = static_cast<double>(record->end - record->start);
    }
    std::free(buffer);
  }

  double last_time() {
    finish_work();
    api_.flush(cupti::kForced);
    const std::scoped_lock lock(mutex_);
    if (last_ns_ == 0) throw ReplayError(Blame::tool, "CUPTI gave no time");
    return std::exchange(last_ns_, 0);
  }

  const DeviceBuffer& filler() {
    if (filler_) return *filler_;
    int l2_bytes = 0;
    WARPGAUGE_DRIVER(cuDeviceGetAttribute)(&l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 0);
    return filler_.emplace(2 * static_cast<std::uint64_t>(l2_bytes));
  }

  void flush_l2() { filler().clear(); }

  // Copying all the filler's parts onto one reads much, and writes little.
  void clean_l2() {
    constexpr std::uint64_t kParts = 32;
    const CUdeviceptr start = filler().address();
    const std::uint64_t part = filler().bytes() / kParts;
    for (std::uint64_t i = 1; i < kParts; ++i)
      WARPGAUGE_DRIVER(cuMemcpyDtoDAsync)(start, start + i * part, part, nullptr);
  }

  static inline ReplayTimer* only = nullptr;  // CUPTI's callbacks take no pointer

  cupti::Api api_;
  std::optional<DeviceBuffer> filler_;
  std::mutex mutex_;
  std::uint64_t last_start_ = 0;
  double last_ns_ = 0;
};

}  // namespace

std::unique_ptr<Instrument> make_timer(Library cupti) {
  return std::make_unique<ReplayTimer>(cupti);
}

}  // namespace warpgauge::profile
