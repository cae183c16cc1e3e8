// What the order of accesses costs in shared, global and constant memory.
#include <algorithm>

#include "findings/answers.hpp"
#include "findings/phrases.hpp"

namespace warpgauge::findings {

Answer shared_staging(Evidence& evidence) {
  std::vector<Option> routes;
  for (const auto& [via, label] : {std::pair{"registers", "the direct way"},
                                   {"tile", "a plain tile"},
                                   {"padded", "a padded tile"},
                                   {"swizzled", "a swizzled tile"}}) {
    routes.push_back(evidence.option(label, fmt::format("staging/op:transpose/via:{}", via)));
  }
  const Figure direct = evidence.rate("staging/op:copy/via:registers");
  const Figure staged = evidence.rate("staging/op:copy/via:tile");
  const Option best = best_of(routes);
  const Option tiled = best_of({routes.begin() + 1, routes.end()});
  return {
      {fmt::format("A copy through shared memory is {} one through registers; a transpose through "
                   "{} is {} a direct one.",
                   speed(staged, direct), tiled.label, speed(tiled.rate, routes[0].rate)),
       fmt::format("In GB/s, the copies reach {} and {}, and the transposes {}.", number(staged),
                   number(direct), rates_of(routes))},
      fmt::format("Copy through {}, and transpose by {}.",
                  above(staged, direct) ? "shared memory" : "registers", best.label),
      ratio(tiled.rate, routes[0].rate)};
}

Answer bank_conflicts(Evidence& evidence) {
  const auto name = [](int width, int ways) {
    return fmt::format("banks/width:{}/ways:{}", width, ways);
  };
  const Figure clean = evidence.rate(name(4, 1));
  const Figure worst = evidence.rate(name(4, 32));
  Answer answer{
      {fmt::format(
          "For 4-byte loads, a 2-way conflict {} and a 32-way conflict {}; a broadcast {}.",
          cost(clean, evidence.rate(name(4, 2))), cost(clean, worst),
          cost(clean, evidence.rate("banks/width:4/pattern:broadcast")))},
      "",
      ratio(clean, worst)};
  std::vector<Option> widths;
  std::vector<std::string> wide;
  for (const int width : {4, 8, 16}) {
    if (!evidence.has(name(width, 1))) continue;
    widths.push_back({fmt::format("{} bytes", width), evidence.bandwidth(name(width, 1))});
    if (width == 4) continue;
    const Step most = evidence.series(fmt::format("banks/width:{}/ways:", width)).back();
    wide.push_back(fmt::format("with {} bytes, {} ways {}", width, most.number,
                               cost(evidence.rate(name(width, 1)), evidence.rate(most.name))));
  }
  answer.sentences.push_back(
      fmt::format("Without conflicts, shared memory gives, in GB/s, {}.", rates_of(widths)));
  if (!wide.empty())
    answer.sentences.push_back(
        fmt::format("A wide load is served in parts, so its worst conflict has fewer ways: {}.",
                    fmt::join(wide, "; ")));
  answer.advice = fmt::format("{} Elements of {} reach the full rate.",
                              above(clean, worst) ? "Pad each row by one element, or swizzle it."
                                                  : "Conflicts need no care.",
                              best_of(widths).label);
  return answer;
}

Answer uncoalesced_cost(Evidence& evidence) {
  const auto prefix = [](const char* op) {
    return fmt::format("coalescing/space:global/op:{}/", op);
  };
  const auto rate = [&](const char* op, const std::string& axis) {
    return evidence.bandwidth(prefix(op) + axis);
  };
  const auto both = [&](const std::string& axis) {
    return fmt::format("{} for loads and {} for stores",
                       cost(rate("load", "width:4"), rate("load", axis)),
                       cost(rate("store", "width:4"), rate("store", axis)));
  };
  const std::vector<Step> strides = evidence.series(prefix("load") + "stride:");
  const Step& narrow = strides.size() > 1 ? strides[1] : strides[0];
  const std::string widest = fmt::format("stride:{}", strides.back().number);
  std::vector<Option> widths;
  for (const Step& width : evidence.series(prefix("load") + "width:")) {
    widths.push_back({std::to_string(width.number), evidence.bandwidth(width.name)});
  }
  std::vector<std::string> remedies;
  if (above(rate("load", "width:4"), rate("load", widest)))
    remedies.emplace_back("give neighbouring lanes neighbouring words");
  for (const char* op : {"load", "store"}) {
    if (above(rate(op, "width:4"), rate(op, "offset:4")))
      remedies.push_back(fmt::format("start each warp's {}s on a 32-byte boundary", op));
  }
  remedies.push_back(fmt::format("use elements of {} bytes or more", best_of(widths).label));
  return {
      {fmt::format("Per useful byte, a stride of {} words {}; starting 4 bytes into a line {}.",
                   narrow.number, both(fmt::format("stride:{}", narrow.number)), both("offset:4")),
       strides.back().number == narrow.number
           ? "That is the widest stride in this file."
           : fmt::format("A stride of {} {}.", strides.back().number, both(widest)),
       fmt::format("One word per line in random order {}.", both("pattern:random"))},
      fmt::format("In global memory, {}.", listed(remedies)),
      ratio(rate("load", "width:4"), rate("load", widest))};
}

Answer per_thread_lists(Evidence& evidence) {
  std::vector<Option> layouts;
  for (const auto& [layout, label] : {std::pair{"rows", "a row per thread"},
                                      {"columns", "a column per thread"},
                                      {"texture", "a 2D texture over the rows"}}) {
    layouts.push_back({label, evidence.bandwidth(fmt::format("lists/layout:{}", layout))});
  }
  const Figure rows = layouts[0].rate;
  return {{fmt::format(
               "A column per thread is {} a row per thread; a texture over the rows is {} plain "
               "loads of them.",
               speed(layouts[1].rate, rows), speed(layouts[2].rate, rows)),
           fmt::format("For lists of 256 words, the GB/s are {}.", rates_of(layouts))},
          fmt::format("Use {}.", best_of(layouts).label),
          ratio(layouts[1].rate, rows)};
}

Answer broadcast_read(Evidence& evidence) {
  const auto name = [](const char* source, int kib) {
    return fmt::format("broadcast/from:{}/kib:{}", source, kib);
  };
  const auto sources = [&](int kib) {
    return std::vector{evidence.option("global memory", name("global", kib)),
                       evidence.option("constant memory", name("constant", kib)),
                       evidence.option("a window in shared memory", name("shared_window", kib))};
  };
  const std::vector<Step> sizes = evidence.series("broadcast/from:constant/kib:");
  const int smallest = sizes.front().number;
  const std::vector<Option> small = sources(smallest);
  const Figure divergent = evidence.rate(name("constant_divergent", smallest));
  const std::string fastest =
      winners(sizes, "KiB", [&](int kib) { return best_of(sources(kib)).label; });
  Answer answer{{fmt::format("For a sequence of {} KiB, the billions of reads a second are {}.",
                             smallest, rates_of(small)),
                 fmt::format("If each lane is at another place, constant memory {}.",
                             cost(small[1].rate, divergent))},
                fmt::format("Use {}.", fastest),
                ratio(small[1].rate, small[0].rate)};
  if (sizes.size() > 1) {
    answer.sentences.insert(answer.sentences.begin() + 1,
                            fmt::format("At {} KiB they are {}.", sizes.back().number,
                                        rates_of(sources(sizes.back().number))));
  }
  return answer;
}

}  // namespace warpgauge::findings
