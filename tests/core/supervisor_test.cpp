#include "supervise/supervisor.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "support/sample_result.hpp"

namespace warpgauge::supervise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Three cases, "0" to "2". `during` runs in the child in the middle of each, and says whether the
// process can go on after it.
Outcome three_cases(const std::function<bool(std::size_t)>& during) {
  const auto measure = [&](std::size_t first, const Journal& journal) {
    journal.describe(test::result_of({}));
    for (std::size_t i = first; i < 3; ++i) {
      journal.begin({.name = std::to_string(i), .revision = 7});
      const bool healthy = during(i);
      journal.finish(test::measured_case(std::to_string(i), {static_cast<double>(getpid())}));
      if (!healthy) return;
    }
  };
  Interrupts interrupts;
  return supervise({3, measure, [](std::size_t, const std::string&) {}}, interrupts);
}

std::vector<Status> statuses(const Outcome& outcome) {
  std::vector<Status> found;
  for (const CaseRecord& record : outcome.result.cases) found.push_back(record.status);
  return found;
}

TEST(Supervisor, CarriesOnInAFreshProcessAfterAFault) {
  const Outcome outcome = three_cases([](std::size_t i) { return i != 1; });
  ASSERT_THAT(statuses(outcome), ElementsAre(Status::ok, Status::ok, Status::ok));
  EXPECT_TRUE(outcome.result.complete);
  EXPECT_EQ(outcome.result.device.name, "Test GPU");
  const auto process_of = [&](int i) { return median_time_ns(outcome.result.cases[i]); };
  EXPECT_EQ(process_of(0), process_of(1));
  EXPECT_NE(process_of(1), process_of(2));
}

TEST(Supervisor, ADeathCostsOneCase) {
  const Outcome outcome = three_cases([](std::size_t i) { return i != 1 || raise(SIGKILL) == 0; });
  ASSERT_THAT(statuses(outcome), ElementsAre(Status::ok, Status::failed, Status::ok));
  EXPECT_THAT(outcome.result.cases[1].reason, testing::Optional(HasSubstr("Killed")));
  EXPECT_EQ(outcome.result.cases[1].revision, 7);
}

TEST(Supervisor, AnInterruptKeepsTheFinishedCases) {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, SIG_DFL);
    const Outcome outcome = three_cases([number](std::size_t i) {
      if (i == 2 && kill(getppid(), number) == 0) pause();
      return true;
    });
    EXPECT_THAT(statuses(outcome), ElementsAre(Status::ok, Status::ok));
    EXPECT_FALSE(outcome.result.complete);
    EXPECT_EQ(outcome.signal, number);
  }
}

TEST(Supervisor, DoesNotRestartAProcessThatCannotMeasure) {
  Interrupts interrupts;
  const auto refuse = [](std::size_t, const Journal&) { throw std::runtime_error("no driver"); };
  EXPECT_EQ(supervise({3, refuse}, interrupts).gave_up, "no driver");
  const auto vanish = [](std::size_t, const Journal&) { _exit(9); };
  EXPECT_THAT(supervise({3, vanish}, interrupts).gave_up,
              testing::Optional(HasSubstr("exit code 9")));
}

}  // namespace
}  // namespace warpgauge::supervise
