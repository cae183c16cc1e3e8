// Counts a launch's accesses through the Compute Sanitizer's API. It uses none of the API's
// structs, which change from release to release, so it needs none of its headers either.
#include <bit>

#include "profile/replay/gpu/instrument.hpp"

namespace warpgauge::profile {
namespace {

// Sanitizer_InstructionId, and the function of patches.cu that serves it.
using Patch = std::pair<int, const char*>;
constexpr std::array<Patch, 5> kPatches{{{3, "on_global"},
                                         {4, "on_shared"},
                                         {5, "on_local"},
                                         {14, "on_async_copy"},
                                         {19, "on_matrix"}}};
// Only later libraries know these, and an earlier one may accept them and do nothing.
constexpr std::array<Patch, 2> kBulkPatches{{{30, "on_bulk_load"}, {35, "on_bulk_store"}}};

// A gather can touch a region with each pair of sectors, and a stream fills its regions. The usual
// table takes 288 MiB at most, and only a launch long enough to stream through 4 GiB gets more.
std::uint64_t region_slots_for(std::uint64_t most_bytes) {
  constexpr std::uint64_t kFewest = 1 << 10;
  constexpr std::uint64_t kUsual = 1 << 22;
  constexpr std::uint64_t kMost = 1 << 25;
  const std::uint64_t wanted =
      std::max(std::min(most_bytes / 32, kUsual), 2 * most_bytes / kRegionBytes);
  return std::bit_ceil(std::clamp(wanted, kFewest, kMost));
}

class AccessCounter : public Instrument {
 public:
  explicit AccessCounter(Library sanitizer) : library_(sanitizer) {
    using Callback = void (*)(void*, int, std::uint32_t, const void*);
    void* subscriber = nullptr;
    Function<void**, Callback, void*>(library_, "sanitizerSubscribe")(
        &subscriber, [](void*, int, std::uint32_t, const void*) {}, nullptr);
  }

  Reply measure(ReplayedLaunch& launch, const std::string& cubin, const Order& order) override {
    add_patches_once();
    // The Sanitizer does not report the instructions that a cubin marks as spills.
    launch.load(sass::without_spill_marks(cubin));
    // A patched kernel faults if its own launch is what makes the driver enlarge the stack.
    constexpr std::size_t kForPatches = 4096;
    int frame = 0;
    WARPGAUGE_DRIVER(cuFuncGetAttribute)
    (&frame, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, launch.function());
    reserve_stack(frame + kForPatches);
    for (const auto& [id, function] : kPatches) choose_patch_(id, launch.module(), function);
    for (const auto& [id, function] : kBulkPatches)
      choose_patch_.attempt(id, launch.module(), function);
    patch_(launch.module());

    const std::uint64_t slots = region_slots_for(order.most_bytes);
    const DeviceBuffer regions(slots * sizeof(Region));
    // The patches ignore a buffer at a multiple of 4 GiB, and an allocation is at one of 256 bytes.
    constexpr std::uint64_t kOffset = 128;
    const DeviceBuffer memory(kOffset + sizeof(TraceBuffer));
    const CUdeviceptr buffer = memory.address() + kOffset;
    regions.clear();
    const auto counted = std::make_unique<TraceBuffer>();
    counted->head = {regions.as<Region>(), static_cast<unsigned>(slots), order.block_step};
    WARPGAUGE_DRIVER(cuMemcpyHtoD)(buffer, counted.get(), sizeof(TraceBuffer));
    launch.restore(order.most_bytes);
    finish_work();
    set_data_(launch.function(), memory.as<char>() + kOffset);
    launch.launch(order.grid);
    finish_work();
    WARPGAUGE_DRIVER(cuMemcpyDtoH)(counted.get(), buffer, sizeof(TraceBuffer));

    Trace trace{.sites_full = counted->head.sites_full != 0,
                .regions_full = counted->head.regions_full != 0};
    find_code_(launch.module(), launch.capture().shape.symbol.c_str(), &trace.first_pc,
               &trace.code_bytes);
    std::ranges::copy_if(counted->sites, std::back_inserter(trace.sites),
                         [](const SiteSlot& site) { return site.key != 0; });
    return {.trace = std::move(trace)};
  }

 private:
  void add_patches_once() {
    if (std::exchange(has_patches_, true)) return;
    CUcontext context = nullptr;
    WARPGAUGE_DRIVER(cuCtxGetCurrent)(&context);
    const std::filesystem::path file = own_folder() / kPatchesFile;
    if (const int code = add_patches_.attempt(file.c_str(), context)) {
      throw ReplayError(Blame::tool, "the Sanitizer refused " + file.string() + " with error " +
                                         std::to_string(code));
    }
  }

  Library library_;
  Function<const char*, CUcontext> add_patches_{library_, "sanitizerAddPatchesFromFile"};
  Function<int, CUmodule, const char*> choose_patch_{library_, "sanitizerPatchInstructions"};
  Function<CUmodule> patch_{library_, "sanitizerPatchModule"};
  Function<CUfunction, const void*> set_data_{library_, "sanitizerSetCallbackData"};
  Function<CUmodule, const char*, std::uint64_t*, std::uint64_t*> find_code_{
      library_, "sanitizerGetFunctionPcAndSize"};
  bool has_patches_ = false;
};

}  // namespace

std::unique_ptr<Instrument> make_counter(Library sanitizer) {
  return std::make_unique<AccessCounter>(sanitizer);
}

}  // namespace warpgauge::profile
