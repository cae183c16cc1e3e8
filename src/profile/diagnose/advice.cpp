#include "profile/diagnose/advice.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/advice.hpp"

namespace warpgauge::profile {
namespace {

struct Words {
  std::string summary;
  std::string cause;  // a sentence
  advice::Remedy remedy;
};

std::string byte_count(double bytes) {
  for (const auto& [unit, name] : {std::pair{1 << 20, "MiB"}, {1 << 10, "KiB"}}) {
    if (bytes >= unit) return fmt::format("{:.4g} {}", bytes / unit, name);
  }
  return fmt::format("{:.0f} byte{}", bytes, std::round(bytes) == 1 ? "" : "s");
}

std::string per_request(const Accesses& accesses, Counter counter) {
  const double each = count_of(accesses, counter) / std::max(count_of(accesses, kRequests), 1.0);
  return fmt::format("{:g}", std::round(10 * each) / 10);
}

const char* verb_for(const Access& access) { return access.op == Op::load ? "read" : "write"; }

// All lanes are the same distance apart.
bool is_strided(const Access& access) {
  return access.stride > access.bytes && access.reach && *access.reach % *access.stride == 0;
}

// In a tile whose width does not divide a warp, only neighbouring lanes keep their distance.
bool is_regular(const Access& access) { return access.reach || access.stride == access.bytes; }

std::string spacing_of(const Access& access) {
  if (access.reach && access.stride > access.bytes) {
    return fmt::format("Neighbouring threads {} {} apart.", verb_for(access),
                       byte_count(static_cast<double>(*access.stride)));
  }
  return is_regular(access)
             ? fmt::format("A warp {}s short pieces of several rows.", verb_for(access))
             : fmt::format("A warp's threads {} scattered addresses.", verb_for(access));
}

advice::Remedy remedy_for_spacing(const Access& access) {
  if (access.op == Op::atomic) return advice::kScatteredAtomics;
  if (!is_regular(access)) return advice::kGather;
  if (access.stride <= access.bytes) return advice::kWiderTile;
  if (*access.stride < kLineBytes) return advice::kFields;
  return access.op == Op::store ? advice::kTranspose : advice::kRows;
}

Words about_uncoalesced(const Accesses& line) {
  const Access& access = *line.front();
  const bool wastes_sectors = per_request(line, kSectors) != per_request(line, kIdealSectors);
  return {
      fmt::format("uncoalesced {}: {} sectors a request, {}", to_string(access.op),
                  per_request(line, kSectors),
                  wastes_sectors ? per_request(line, kIdealSectors) + " would do"
                                 : fmt::format("spread over {} lines", per_request(line, kLines))),
      spacing_of(access), remedy_for_spacing(access)};
}

// Padding cures a walk down rows whose length is a multiple of all the banks, and no other
// conflict.
Words about_banks(const Accesses& line) {
  const Access& access = *line.front();
  const bool walks_rows = is_strided(access) && *access.stride % kLineBytes == 0;
  const bool skips_elements = is_strided(access) && *access.stride < kLineBytes;
  return {fmt::format("bank conflict in {} {}: {} wavefronts a request, {} would do",
                      access.op == Op::atomic ? "an" : "a", to_string(access.op),
                      per_request(line, kWavefronts), per_request(line, kIdealWavefronts)),
          spacing_of(access) + (walks_rows && access.bytes > kWordBytes
                                    ? fmt::format(" An element has {} bytes.", access.bytes)
                                    : ""),
          walks_rows       ? advice::kBanks
          : skips_elements ? advice::kDenseShared
                           : advice::kSwizzle};
}

Words about_local_memory(const Accesses& accesses, const Subject& subject) {
  const std::string amount = subject.is_counted
                                 ? fmt::format(": {:.0f} accesses a thread",
                                               count_of(accesses, kRequests) /
                                                   (subject.blocks() * subject.warps_per_block()))
                                 : "";
  const auto copies = subject.code ? subject.code->argument_copies() : std::set<std::uint64_t>{};
  const Access& first = *accesses.front();
  if (first.local_use != LocalUse::spill && !copies.empty()) {
    return {"argument copied to local memory" + amount,
            "The kernel takes its address, or writes to it.", advice::kArgumentCopy};
  }
  if (!first.local_use)
    return {"local memory" + amount, "These are spills or a local array.", advice::kLocal};
  if (first.local_use == LocalUse::spill) {
    return {"register spills" + amount, "The kernel needs more registers than it has.",
            advice::kSpills};
  }
  const bool diverges = count_of(accesses, kSectors) > 2 * count_of(accesses, kIdealSectors);
  return {"array in local memory" + amount,
          diverges ? "Its index differs from thread to thread."
                   : "Its index is not known at compile time.",
          advice::kArray};
}

Words about_waiting(const Accesses& accesses, const Subject& subject) {
  constexpr double kFewWarps = 32;
  const double warps = subject.resident_warps() / subject.sm_count;
  const bool is_narrow = accesses.front()->bytes < kWidestAccessBytes;
  return {fmt::format("too few bytes in flight: {} a thread, {:.0f} warps an SM",
                      byte_count(bytes_in_flight(subject, accesses) / kWarpSize), std::ceil(warps)),
          fmt::format("Threads move {} at a time, and wait for them.",
                      byte_count(static_cast<double>(accesses.front()->bytes))),
          warps < kFewWarps || !is_narrow ? advice::kMoreWarps : advice::kMoreLoads};
}

Words about_reuse(const Accesses& accesses) {
  if (accesses.front()->space == Space::shared) {
    return {"no reuse in registers: the same values are loaded from shared memory again and again",
            "Each load serves too little arithmetic.", advice::kRegisterTile};
  }
  Accesses stores = accesses;
  std::erase_if(stores, [](const Access* access) { return access->op == Op::load; });
  if (!stores.empty()) {
    return {fmt::format("no reuse: each byte is written {:.0f} times", repeats_of(stores)),
            "A running result is kept in global memory.", advice::kKeepOnChip};
  }
  // Lines that only read what others have read before bring no new bytes of their own.
  const bool has_own_bytes = count_of(accesses, kNewWords) > 0;
  return {has_own_bytes
              ? fmt::format("no reuse: each byte is read {:.0f} times", repeats_of(accesses))
              : "no reuse: it reads again what another line has read",
          "Each use loads its value from global memory.", advice::kReuse};
}

Words about_atomics(const Accesses& atomics, const Subject& subject) {
  const double updated_words = sum_of(atomics, [](const Access& a) {
    return a[kLanes] * std::ceil(static_cast<double>(a.bytes) / kWordBytes);
  });
  return {subject.is_counted
              ? fmt::format("contended atomics: {:.0f} updates of each address",
                            updated_words / std::max(count_of(atomics, kNewWords), 1.0))
              : "costly atomics",
          "Updates of one address take turns.", advice::kScatteredAtomics};
}

Words words_for(const Cause& cause, const Subject& subject) {
  const std::uint64_t blocks = subject.shape.blocks();
  switch (cause.kind) {
    case Fault::uncoalesced:
      return about_uncoalesced(cause.accesses);
    case Fault::bank_conflict:
      return about_banks(cause.accesses);
    case Fault::local_memory:
      return about_local_memory(cause.accesses, subject);
    case Fault::too_few_bytes_in_flight:
      return about_waiting(cause.accesses, subject);
    case Fault::no_reuse:
      return about_reuse(cause.accesses);
    case Fault::atomic_contention:
      return about_atomics(cause.accesses, subject);
    case Fault::divergent_constant:
      return {"constant memory indexed by lane", "It serves one address at a time.",
              advice::kTableInGlobal};
    case Fault::too_many_blocks:
      return {fmt::format(
                  "too many blocks: {}, which move {} each", blocks,
                  byte_count((subject.bytes_read() + subject.bytes_written()) / subject.blocks())),
              "Merely starting them takes much of the time.", advice::kFewerBlocks};
    case Fault::partial_wave:
      return {fmt::format("nearly empty last wave: {} blocks, of which {:.0f} run at a time",
                          blocks, subject.wave()),
              "Most of the GPU is idle while the last blocks run.", advice::kWholeWaves};
    case Fault::small_launch:
      break;
  }
  return {fmt::format("small launch: {} block{} for {} SMs", blocks, blocks == 1 ? "" : "s",
                      subject.sm_count),
          "Most of the GPU is idle.", advice::kMoreBlocks};
}

std::string in_language(Language language, const advice::Remedy& remedy) {
  if (language == Language::triton) return remedy.in_triton;
  if (language == Language::cuda) return remedy.in_cuda;
  return fmt::format("This is {}'s own kernel: {}",
                     language == Language::pytorch ? "PyTorch"
                     : language == Language::cupy  ? "CuPy"
                                                   : "XLA",
                     remedy.in_library);
}

}  // namespace

Diagnosis diagnosis_of(const Cause& cause, const Subject& subject, Language language) {
  const Words words = words_for(cause, subject);
  return {.kind = cause.kind,
          .place = cause.accesses.empty() ? Place{} : cause.accesses.front()->place,
          .measured = !cause.experiment.empty(),
          .summary = words.summary,
          .advice = fmt::format("{} {}: explain {}", words.cause,
                                in_language(language, words.remedy), words.remedy.finding),
          .finding = words.remedy.finding};
}

}  // namespace warpgauge::profile
