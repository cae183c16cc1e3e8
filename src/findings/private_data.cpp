// Where a thread's own variables go, and what that costs.
#include <algorithm>

#include "findings/answers.hpp"
#include "findings/phrases.hpp"

namespace warpgauge::findings {
namespace {

std::string placement_case(std::string_view space, int words, std::string_view index) {
  return fmt::format("placement/space:{}/words:{}/index:{}", space, words, index);
}

std::vector<Option> homes(Evidence& evidence, int words, std::string_view index) {
  std::vector<Option> options;
  for (const auto& [space, label] : {std::pair{"local", "local memory"},
                                     {"shared", "shared memory"},
                                     {"registers", "registers with a select chain"}}) {
    const std::string name = placement_case(space, words, index);
    if (options.empty() || evidence.has(name)) options.push_back(evidence.option(label, name));
  }
  return options;
}

// From the roomiest, which must not spill.
std::vector<Step> budgets(Evidence& evidence, std::string_view workload) {
  std::vector<Step> steps =
      evidence.series(fmt::format("spill/workload:{}/live:72/to:local/budget:", workload), "", 2);
  std::ranges::reverse(steps);
  if (evidence.kernel(steps.front().name).stack_bytes > 0)
    throw Missing("it has no budget that does not spill");
  return steps;
}

std::string spills_in_arithmetic(Evidence& evidence, double& first_cost) {
  const std::vector<Step> steps = budgets(evidence, "compute");
  const Figure roomy = evidence.rate(steps.front().name);
  const auto first = std::ranges::find_if(
      steps, [&](const Step& step) { return evidence.kernel(step.name).stack_bytes > 0; });
  if (first == steps.end())
    return fmt::format("No budget down to {} registers made 72 live floats spill.",
                       steps.back().number);
  first_cost = ratio(roomy, evidence.rate(first->name));
  std::string text =
      fmt::format("In a loop bound by arithmetic, spilling 72 live floats at {} registers {}",
                  first->number, cost(roomy, evidence.rate(first->name)));
  const std::string to_shared =
      fmt::format("spill/workload:compute/live:72/to:shared/budget:{}", first->number);
  if (evidence.has(to_shared))
    text += fmt::format("; spilling to shared memory {}", cost(roomy, evidence.rate(to_shared)));
  if (first->number != steps.back().number) {
    text += fmt::format("; a budget of {} {}", steps.back().number,
                        cost(roomy, evidence.rate(steps.back().name)));
  }
  return text + ".";
}

}  // namespace

Answer memory_spaces(Evidence& evidence) {
  std::vector<Option> spaces;
  for (const char* space : {"registers", "shared", "local", "global"}) {
    spaces.push_back(evidence.option(space, placement_case(space, 16, "constant")));
  }
  const auto latency = [&](const char* level) {
    return number(evidence.cycles(fmt::format("latency/level:{}", level)));
  };
  const Figure local = spaces[2].rate;
  const Option second = best_of({spaces[2], spaces[3], spaces[1]});
  return {
      {fmt::format(
           "For updating a 16-word array, registers are {} shared memory and {} local memory, "
           "which is {} global memory.",
           speed(spaces[0].rate, spaces[1].rate), speed(spaces[0].rate, local),
           speed(local, spaces[3].rate)),
       fmt::format("In billions of updates a second, that is {}.", rates_of(spaces)),
       fmt::format(
           "A dependent step takes {} cycles in registers, {} from shared memory, {} from local "
           "and {} from global memory in L1, {} from L2 and {} from DRAM.",
           latency("registers"), latency("shared"), latency("local"), latency("l1"), latency("l2"),
           latency("dram"))},
      above(spaces[0].rate, second.rate)
          ? fmt::format("Keep hot data in registers; put the rest in {} memory.", second.label)
          : fmt::format("Registers gain nothing over {} memory for this work.", second.label),
      ratio(spaces[0].rate, local)};
}

Answer array_placement(Evidence& evidence) {
  struct Fate {
    int largest_kept = 0;
    int smallest_moved = 0;
  };
  const auto fate = [&](const char* use) {
    Fate found;
    for (const Step& step : evidence.series(fmt::format("frame/use:{}/words:", use))) {
      if (evidence.kernel(step.name).stack_bytes == 0) {
        found.largest_kept = step.number;
      } else if (found.smallest_moved == 0) {
        found.smallest_moved = step.number;
      }
    }
    return found;
  };
  const auto told = [](Fate found) {
    if (found.smallest_moved == 0)
      return fmt::format("stays in registers up to {} words, the most tried", found.largest_kept);
    if (found.largest_kept == 0) {
      return found.smallest_moved == 1
                 ? std::string("goes to local memory, even a scalar")
                 : fmt::format("goes to local memory, even at {} words", found.smallest_moved);
    }
    return fmt::format("stays in registers up to {} words and uses local memory at {}",
                       found.largest_kept, found.smallest_moved);
  };
  const Fate constant = fate("constant_index");
  const Fate runtime = fate("runtime_index");
  const Fate passed = fate("address_passed");
  std::vector<std::string> remedies;
  if (runtime.smallest_moved != 0)
    remedies.emplace_back("unroll loops until every index is constant");
  if (passed.smallest_moved != 0)
    remedies.emplace_back("inline functions that take an array's address");
  if (constant.smallest_moved != 0)
    remedies.push_back(fmt::format("stay below {} live words", constant.smallest_moved));
  return {{fmt::format("With constant indices an array {}; with a run-time index it {}.",
                       told(constant), told(runtime)),
           fmt::format(
               "A variable whose address goes to an inlined function {}; if the function is not "
               "inlined, it {}.",
               told(fate("address_inlined")), told(passed))},
          remedies.empty() ? "Nothing that was tried left the registers."
                           : fmt::format("To keep an array in registers, {}.", listed(remedies)),
          static_cast<double>(std::max(constant.largest_kept, runtime.largest_kept))};
}

Answer dynamic_index(Evidence& evidence) {
  const std::vector<Option> small = homes(evidence, 16, "lane");
  const Figure shared = evidence.rate(placement_case("shared", 16, "lane"));
  const std::vector<Step> sizes = evidence.series("placement/space:local/words:", "/index:lane");
  const auto fastest = [&](std::string_view index) {
    return winners(sizes, "words", [&](int words) {
      const std::vector<Option> options = homes(evidence, words, index);
      return best_of(options).label + (options.size() == 1 ? ", the only one that ran," : "");
    });
  };
  const Option best = best_of(small);
  const Option largest = best_of(homes(evidence, sizes.back().number, "lane"));
  return {
      {fmt::format(
           "With an index per lane, a 16-word array manages, in billions of updates a second, {}.",
           rates_of(small)),
       fmt::format("The fastest home is {}; at {} words that leaves {:.0f}% occupancy.",
                   fastest("lane"), sizes.back().number, evidence.occupancy_percent(largest.name)),
       fastest("uniform") == fastest("lane")
           ? "The same holds with one index for the whole warp."
           : fmt::format("With one index for the whole warp it is {}.", fastest("uniform"))},
      best.label == "local memory" ? "Leave a small array in local memory."
                                   : fmt::format("Move a small array to {}.", best.label),
      ratio(shared, small.front().rate)};
}

Answer spill_cost(Evidence& evidence) {
  double first_cost = 1;
  const std::string arithmetic = spills_in_arithmetic(evidence, first_cost);
  std::vector<Option> chase;
  for (const Step& step : budgets(evidence, "chase"))
    chase.push_back(evidence.option("", step.name));
  for (const Step& step :
       evidence.series("spill/workload:chase/live:72/to:shared/budget:", "", 0)) {
    chase.push_back(evidence.option(", spilling to shared memory,", step.name));
  }
  const Option& roomy = chase.front();
  const Option best = best_of(chase);
  const bool fewer_win = best.name != roomy.name;
  const int registers = evidence.kernel(best.name).registers;
  const std::string waiting =
      fewer_win ? fmt::format(
                      "In a loop that waits for loads, {} registers{} are {} the {} that it asks "
                      "for: occupancy rises from {:.0f}% to {:.0f}%.",
                      registers, best.label, speed(best.rate, roomy.rate),
                      evidence.kernel(roomy.name).registers, evidence.occupancy_percent(roomy.name),
                      evidence.occupancy_percent(best.name))
                : fmt::format(
                      "In a loop that waits for loads, no budget beats the {} registers that it "
                      "asks for.",
                      registers);
  return {
      {arithmetic, waiting},
      fmt::format("{}; where it waits for memory, {}.",
                  first_cost > 1 ? "Where the hot loop computes, give it the registers it asks for"
                                 : "A few spills do a computing loop no harm",
                  fewer_win ? fmt::format("try launch bounds that leave {} registers{} and measure",
                                          registers, best.label)
                            : "do not trade registers for occupancy"),
      first_cost};
}

Answer kernel_parameters(Evidence& evidence) {
  const auto name = [](const char* use, const char* grid_constant) {
    return fmt::format("parameters/use:{}/grid_constant:{}", use, grid_constant);
  };
  std::vector<std::string> in_place;
  std::vector<std::string> copied;
  std::vector<std::string> effects;
  std::uint64_t largest_copy = 0;
  bool mends = false;
  for (const auto& [use, label] : {std::pair{"constant_index", "a constant index"},
                                   {"runtime_index", "a run-time index"},
                                   {"address_passed", "its address passed to a function"}}) {
    const std::uint64_t plain = evidence.kernel(name(use, "no")).stack_bytes;
    const std::uint64_t marked = evidence.kernel(name(use, "yes")).stack_bytes;
    largest_copy = std::max(largest_copy, plain);
    (plain == 0 ? in_place : copied).emplace_back(label);
    if (plain == 0) continue;
    mends = mends || marked < plain;
    effects.push_back(fmt::format(
        "with {}, marking it __grid_constant__ leaves {} of the {} bytes of stack and {}", label,
        marked, plain, cost(evidence.rate(name(use, "no")), evidence.rate(name(use, "yes")))));
  }
  if (copied.empty()) {
    return {{"A 64-word argument is read in place, from constant memory, however it is used.",
             fmt::format("Marked __grid_constant__ and passed by address, it {}.",
                         cost(evidence.rate(name("address_passed", "no")),
                              evidence.rate(name("address_passed", "yes"))))},
            "Pass arguments by value freely.",
            0};
  }
  return {{fmt::format(
               "Every thread copies a 64-word argument to local memory with {}{}.", listed(copied),
               in_place.empty() ? ""
                                : fmt::format("; with {} it is read in place, from constant memory",
                                              listed(in_place))),
           fmt::format("But {}.", listed(effects))},
          mends ? "Mark large arguments `const __grid_constant__`."
                : "Pass large arguments through a pointer to global memory.",
          static_cast<double>(largest_copy)};
}

}  // namespace warpgauge::findings
