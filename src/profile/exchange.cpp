#include "profile/exchange.hpp"

#include <set>
#include <span>

#include <fmt/format.h>

#include "base/library.hpp"
#include "base/process/subprocess.hpp"
#include "profile/collected_json.hpp"

namespace warpgauge::profile {
namespace {

std::filesystem::path find_injected_library() {
  const auto program_folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  // In a build folder, and where it is installed.
  for (const char* place : {".", WARPGAUGE_INSTALLED_LIBRARIES}) {
    const auto library = (program_folder / place / kLibraryFile).lexically_normal();
    if (exists(library)) return library;
  }
  throw std::runtime_error(fmt::format(
      "profiling needs {}, which is built and installed with the warpgauge program, and this "
      "program has none beside it",
      kLibraryFile));
}

std::set<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                         const char* extension) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.insert(entry.path());
  }
  return files;
}

std::vector<std::string> clauses_in(const std::filesystem::path& folder, const char* extension) {
  std::vector<std::string> clauses;
  for (const auto& file : files_in(folder, extension)) clauses.push_back(load<std::string>(file));
  return clauses;
}

template <typename Record>
std::vector<Record> records_in(const std::filesystem::path& ring) {
  std::vector<Record> records(exists(ring) ? file_size(ring) / sizeof(Record) : 0);
  std::ifstream(ring, std::ios::binary)
      .read(reinterpret_cast<char*>(records.data()), std::ssize(std::as_bytes(std::span(records))));
  return records;
}

Timeline timeline_beside(std::filesystem::path file) {
  Timeline timeline{.events = records_in<Event>(file.replace_extension(kEventsExtension)),
                    .pointers = records_in<Pointer>(file.replace_extension(kPointersExtension))};
  timeline.is_whole = timeline.events.size() < Event::kMost;
  std::ranges::stable_sort(timeline.events, {}, &Event::start_ns);
  std::ranges::stable_sort(timeline.pointers, {}, &Pointer::launch);
  if (exists(file.replace_extension(kMapsExtension)))
    timeline.maps = load<std::vector<std::string>>(file);
  std::ifstream stacks(file.replace_extension(kStacksExtension));
  // A kill can leave the last line without its end.
  for (std::string line; std::getline(stacks, line) && !stacks.eof();) {
    timeline.stacks.push_back(nlohmann::json::parse(line).get<Stack>());
  }
  return timeline;
}

// A process that was killed has saved its events more lately than its tallies.
void catch_up(ProcessTimes& process) {
  for (const Event& event : process.timeline.events) {
    if (event.activity != Activity::kernel || event.shape >= process.shapes.size()) continue;
    TimedShape& timed = process.shapes[event.shape];
    if (event.start_ns <= timed.all.last_start_ns) continue;
    for (Tally* tally : {&timed.all, &timed.after_trials}) {
      if (tally->launches == 0) continue;
      ++tally->launches;
      tally->total_ns += event.ns();
      tally->last_start_ns = event.start_ns;
    }
  }
}

}  // namespace

Exchange::Exchange(std::filesystem::path folder)
    : folder_(std::move(folder)), library_(find_injected_library()) {
  create_directory(folder_);
}

std::vector<std::string> Exchange::variables() const {
  return {fmt::format("{}={}", kFolderVariable, folder_.string()),
          fmt::format("{}={}", kSitePackagesVariable, site_packages()),
          "CUDA_INJECTION64_PATH=" + library_.string(),
          "NVTX_INJECTION64_PATH=" + library_.string()};
}

std::filesystem::path Exchange::replay_program() const {
  return library_.parent_path() / kReplayFile;
}

void Exchange::ask_for_captures() {
  std::filesystem::create_symlink(captures_.emplace().path(), folder_ / kStoreLink);
}

std::vector<ProcessTimes> Exchange::times() const {
  std::vector<ProcessTimes> processes;
  for (const auto& file : files_in(folder_, kTimesExtension)) {
    ProcessTimes& process = processes.emplace_back(load<ProcessTimes>(file));
    process.timeline = timeline_beside(file);
    if (!process.finished) catch_up(process);
  }
  return processes;
}

std::vector<std::string> Exchange::problems() const {
  return clauses_in(folder_, kProblemExtension);
}

std::vector<std::string> Exchange::remarks() const { return clauses_in(folder_, kRemarkExtension); }

}  // namespace warpgauge::profile
