#include "profile/inject/capture/snapshot.hpp"

#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "base/library.hpp"

namespace warpgauge::profile {
namespace {

// Nothing says which arguments are pointers, or where a tensor ends within a framework's pool. So
// any word that lies in an allocation is taken for a pointer, in the arguments and then in what
// they point to, and each gets an equal part of the allowance.
class Snapshot {
 public:
  Snapshot(Capture& capture, const Store& store, CUstream stream, std::uint64_t allowance)
      : capture_(capture), store_(store), stream_(stream), left_(allowance) {}

  void take(const SnapshotSource& source) {
    constexpr int kDeepest = 4;
    find_pointers(source.arguments);
    std::vector<Piece> pieces = pieces_at_pointers();
    for (const sass::ElfVariable& variable : *source.variables) {
      CUdeviceptr address = 0;
      std::size_t bytes = 0;
      if (WARPGAUGE_DRIVER(cuModuleGetGlobal)
              .attempt(&address, &bytes, source.module, variable.name.c_str()) == 0) {
        pieces.push_back({.span = {address, bytes}, .variable = variable.name});
      }
    }
    for (int depth = 0; depth < kDeepest && !pieces.empty(); ++depth) {
      copy_all(std::move(pieces));
      pieces = pieces_at_pointers();
    }
    for (const auto& [end, allocation] : allocations_) capture_.allocations.push_back(allocation);
  }

 private:
  const Span* allocation_at(std::uint64_t address) {
    const auto known = allocations_.upper_bound(address);
    if (known != allocations_.end() && known->second.address <= address) return &known->second;
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    if (WARPGAUGE_DRIVER(cuMemGetAddressRange).attempt(&start, &bytes, address) != 0)
      return nullptr;
    return &allocations_.try_emplace(start + bytes, Span{start, bytes}).first->second;
  }

  // Memory that holds pointers has some near its start, and most holds none.
  void find_pointers(std::string_view bytes) {
    constexpr std::size_t kFurthestFromLast = 32 << 10;
    constexpr std::size_t kMostPointers = 1 << 16;
    std::size_t last = 0;
    for (std::size_t at = 0; at + sizeof(CUdeviceptr) <= bytes.size() &&
                             at < last + kFurthestFromLast && pointers_.size() < kMostPointers;
         at += sizeof(CUdeviceptr)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], sizeof word);
      if (!may_be_address(word) || allocation_at(word) == nullptr) continue;
      pointers_.insert(word);
      last = at;
    }
  }

  // Pointers that are close together make one piece. It begins a little before them, for a kernel
  // that looks back, as a stencil does at its halo.
  std::vector<Piece> pieces_at_pointers() {
    const std::uint64_t lead_in = std::min<std::uint64_t>(64 << 10, left_ / 256);
    std::vector<Piece> pieces;
    for (const std::uint64_t pointer : std::exchange(pointers_, {})) {
      const Span allocation = *allocation_at(pointer);
      const auto next = copied_.upper_bound(pointer);
      if (next != copied_.end() && next->second <= pointer) continue;
      const std::uint64_t start = std::max(allocation.address, (pointer - lead_in) / 256 * 256);
      if (!pieces.empty() && pieces.back().span.end() > start) {
        Piece& previous = pieces.back();
        if (start <= previous.span.address + 2 * lead_in) {
          previous.lead_in = pointer - previous.span.address;
          continue;
        }
        previous.span.bytes = start - previous.span.address;
      }
      const std::uint64_t end =
          next == copied_.end() ? allocation.end() : std::min(allocation.end(), next->second);
      pieces.push_back({.span = {start, end - start}, .lead_in = pointer - start});
    }
    return pieces;
  }

  // The smallest go first, so that what they leave of their parts goes to the others.
  void copy_all(std::vector<Piece> pieces) {
    // A replay repeats a partial copy, and elements of most sizes then stay whole.
    constexpr std::uint64_t kPeriod = std::uint64_t{3} * 5 * 1024;
    std::ranges::sort(pieces, {}, [](const Piece& piece) { return piece.span.bytes; });
    for (std::size_t others = pieces.size(); Piece & piece : pieces) {
      // An eighth is kept back, for what these turn out to point to.
      const std::uint64_t part = (left_ - left_ / 8) / others--;
      const std::uint64_t beyond = part > piece.lead_in ? (part - piece.lead_in) % kPeriod : 0;
      copy(piece, piece.span.bytes <= part ? piece.span.bytes : part - beyond);
      capture_.pieces.push_back(std::move(piece));
    }
  }

  void copy(Piece& piece, std::uint64_t bytes) {
    constexpr std::uint64_t kAtATime = 4 << 20;
    left_ -= bytes;
    piece.copy = store_.reserve(bytes);
    for (std::uint64_t done = 0; done < bytes; done += buffer_.size()) {
      buffer_.resize(std::min(kAtATime, bytes - done));
      // It may be the host's memory, so the driver decides on the direction.
      if (WARPGAUGE_DRIVER(cuMemcpyAsync)
              .attempt(reinterpret_cast<CUdeviceptr>(buffer_.data()), piece.span.address + done,
                       buffer_.size(), stream_) != 0) {
        piece.copy.bytes = done;  // another thread has freed it, or it is mapped only in part
        break;
      }
      WARPGAUGE_DRIVER(cuStreamSynchronize)(stream_);
      store_.write(piece.copy.offset + done, buffer_);
      if (done == 0) find_pointers(buffer_);
    }
    if (piece.variable.empty()) copied_[piece.span.address + piece.copy.bytes] = piece.span.address;
  }

  Capture& capture_;
  const Store& store_;
  CUstream stream_;
  std::uint64_t left_;
  std::string buffer_;
  std::set<std::uint64_t> pointers_;               // that are yet to be followed
  std::map<std::uint64_t, Span> allocations_;      // by their ends
  std::map<std::uint64_t, std::uint64_t> copied_;  // starts, by their ends
};

}  // namespace

void take_snapshot(Capture& capture, const SnapshotSource& source, const Store& store,
                   std::uint64_t allowance) {
  Snapshot(capture, store, source.stream, allowance).take(source);
}

}  // namespace warpgauge::profile
