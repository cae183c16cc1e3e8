#include "code/log_records.hpp"

#include <tuple>
#include <utility>

#include "code/text.hpp"

namespace warpgauge::code {
namespace {

using SymbolAndArch = std::pair<std::string, std::string>;

Resources revised(Resources compiled, const Resources& linked) {
  if (!linked.arch.empty()) compiled.arch = linked.arch;
  // Where the linker's figures are lost, the compiler's cannot stand in for them.
  compiled.garbled |= linked.garbled;
  for (const auto figure :
       {&Resources::registers, &Resources::stack_bytes, &Resources::cumulative_stack_bytes,
        &Resources::shared_bytes, &Resources::local_bytes, &Resources::barriers}) {
    if (linked.*figure || linked.garbled) compiled.*figure = linked.*figure;
  }
  // nvlink counts the reserved bytes on this one architecture.
  if (arch_number(compiled.arch) == 90 && linked.shared_bytes >= kReservedSharedBytes) {
    *compiled.shared_bytes -= kReservedSharedBytes;
  }
  compiled.unbounded_stack = false;
  return compiled;
}

// Kernels by symbol and architecture. More than one: it was built in several ways.
using Builds = std::map<SymbolAndArch, std::vector<std::size_t>>;

// nvlink names no target when it has only one.
const std::vector<std::size_t>* builds_of(const Builds& builds, const SymbolAndArch& kernel) {
  const auto is_kernel = [&](auto at) {
    return at != builds.end() && at->first.first == kernel.first;
  };
  if (const auto exact = builds.find(kernel); exact != builds.end()) return &exact->second;
  const auto first = builds.lower_bound(kernel);
  const bool only = kernel.second.empty() && is_kernel(first) && !is_kernel(std::next(first));
  return only ? &first->second : nullptr;
}

void apply_links(std::vector<Resources>& functions, const std::vector<Resources>& linked) {
  Builds builds;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    if (functions[i].is_kernel) builds[{functions[i].symbol, functions[i].arch}].push_back(i);
  }
  std::map<SymbolAndArch, std::vector<const Resources*>> links;
  for (const Resources& link : linked) links[{link.symbol, link.arch}].push_back(&link);

  for (const auto& [kernel, revisions] : links) {
    // Builds and links pair up in order, and the last of the fewer serves the rest.
    const std::vector<std::size_t>* places = builds_of(builds, kernel);
    const std::size_t built = places ? places->size() : 0;
    const Resources last = places ? functions[places->back()] : *revisions.front();
    for (std::size_t i = 0; i < std::max(built, revisions.size()); ++i) {
      const Resources& link = *revisions[std::min(i, revisions.size() - 1)];
      Resources& function = i < built ? functions[(*places)[i]] : functions.emplace_back(last);
      function = revised(function, link);
    }
  }
}

}  // namespace

std::vector<Resources> DistinctResources::list() const {
  std::vector<Resources> functions(order_.size());
  for (const auto& [function, place] : order_) functions[place] = function;
  return functions;
}

void LogRecords::warned(Resources warning) {
  const auto [place, is_first] = last_warning_.try_emplace(warning.symbol, warning);
  if (is_first) return;
  Resources& last = place->second;
  if (warning.spill_warning && !last.spill_warning) {
    warning.stack_bytes = warning.frame_bytes = last.frame_bytes;
    last = std::move(warning);
  } else if (!warning.spill_warning && !last.frame_bytes) {
    last.stack_bytes = last.frame_bytes = warning.frame_bytes;
  } else {
    warnings_.add(std::exchange(last, std::move(warning)));
  }
}

void LogRecords::add_warnings(std::vector<Resources>& functions) const {
  DistinctResources warnings = warnings_;
  for (const auto& [symbol, warning] : last_warning_) warnings.add(warning);

  // An empty figure stands for a warning that gives none.
  std::set<std::tuple<std::string, Figure, Figure>> spills;
  std::set<std::pair<std::string, Figure>> frames;
  for (const Resources& function : functions) {
    if (!last_warning_.contains(function.symbol)) continue;
    spills.insert({{function.symbol, function.spill_store_bytes, function.spill_load_bytes},
                   {function.symbol, {}, {}}});
    frames.insert({{function.symbol, function.frame_bytes}, {function.symbol, {}}});
  }
  for (Resources& warning : warnings.list()) {
    const bool known =
        spills.contains({warning.symbol, warning.spill_store_bytes, warning.spill_load_bytes}) &&
        frames.contains({warning.symbol, warning.frame_bytes});
    if (!known) functions.push_back(std::move(warning));
  }
}

std::vector<Resources> LogRecords::combined() const {
  std::vector<Resources> functions = compiled_.list();
  add_warnings(functions);
  apply_links(functions, linked_.list());
  for (Resources& function : functions) {
    if (unbounded_.contains({function.symbol, function.arch}) ||
        unbounded_.contains({function.symbol, ""})) {
      function.unbounded_stack = true;
    }
  }
  return functions;
}

}  // namespace warpgauge::code
