// Bytes that one kernel writes only for the next to read, as `profile --trace` finds them.
#include <fmt/format.h>

#include "profile/profiling.hpp"

namespace warpgauge::test {
namespace {

class RoundTrips : public Tracing {
 protected:
  static constexpr std::uint64_t kBytes = 32 << 20;

  // The steps of a kernel that reads one tensor and writes another.
  static std::string map(int from, int to) {
    return fmt::format(" kernel=maps grid=8192 ns=30000 tensors={},{} launch=1 ", from, to);
  }
  // And those of cuBLAS, whose accesses are not counted.
  static std::string product(int from, int to) {
    return fmt::format(" kernel=nvjet_maps grid=9 ns=1000 tensors={},{} launch=1 ", from, to);
  }

  // Those of a loop of `step`.
  Json found(const std::string& step, const std::string& afterwards = "") {
    const Profiled got = profile(kCubin + ("repeat=6 " + step) + "end " + afterwards);
    EXPECT_EQ(got.code, 0) << got.err;
    Json trips = Json::array();
    for (const Json& each : got.json.at("opportunities")) {
      if (each.at("kind") == "round_trip") trips.push_back(each);
    }
    return trips;
  }

  static constexpr const char* kCubin = " cubin=" WARPGAUGE_STAND_INS "/frames.cubin ";
  const std::string chain = product(5, 0) + map(0, 1) + map(1, 2) + map(2, 3) + product(3, 4);
};

TEST_F(RoundTrips, AChainSavesTheTimeOfTheBytesThatItHandsOn) {
  const Json trips = found(chain);
  ASSERT_EQ(trips.size(), 1);
  EXPECT_EQ(trips[0].at("bytes"), 2 * kBytes);
  // Two of three such copies, each at most at the H100's peak, and at least in its own time.
  EXPECT_GT(trips[0].at("saving_ns"), 2 * (2 * kBytes) / 3352.0);
  EXPECT_LE(trips[0].at("saving_ns"), 2 * 30'000);
  EXPECT_THAT(trips[0].at("advice"), testing::HasSubstr("Fuse these 3 kernels"));
}

TEST_F(RoundTrips, LeaveOutWhatALibraryMayReadLater) {
  EXPECT_EQ(found(chain + product(1, 4)).at(0).at("bytes"), kBytes);
}

TEST_F(RoundTrips, LeaveOutWhatIsReadAfterTheLoop) {
  EXPECT_EQ(found(chain, "download=1").at(0).at("bytes"), kBytes);
}

TEST_F(RoundTrips, OutliveAPoolThatLendsTheirMemoryInTheNextStep) {
  const std::string brief = " kernel=nvjet_maps grid=1 ns=500 tensors=5,1 launch=1 ";
  const std::string step = brief + map(0, 1) + map(1, 2);
  EXPECT_EQ(found(step).size(), 1);
  EXPECT_EQ(found(step, brief).size(), 0);
}

TEST_F(RoundTrips, OutliveAWorkspaceThatALibraryClearsInTheirMemory) {
  const std::string step = map(0, 1) + map(1, 2);
  EXPECT_EQ(found(step + product(1, 4)).size(), 0);
  EXPECT_EQ(found(step + "fill=1,4" + product(1, 4)).size(), 1);
}

TEST_F(RoundTrips, DoNotBeginWithAMemset) {
  EXPECT_EQ(found(fmt::format("fill=0,{}", kBytes) + map(0, 1) + product(1, 2)).size(), 0);
}

TEST_F(RoundTrips, OurOwnCapturesAreNoPartOfTheBudget) {
  const Json budget = profile(kCubin + map(0, 1) + product(1, 2)).json.at("program");
  EXPECT_EQ(budget.at("step_ns"), 32'000);
  EXPECT_EQ(budget.at("copy_ns"), 0);
}

TEST_F(RoundTrips, AreFoundWithinAGraph) {
  EXPECT_EQ(found("", "graph=6" + chain + "end").at(0).at("bytes"), 2 * kBytes);
}

TEST_F(RoundTrips, FollowTheNewArgumentsOfAGraph) {
  const std::string graph = "graph=6" + chain + product(5, 4);
  EXPECT_EQ(found("", graph + "end").at(0).at("bytes"), 2 * kBytes);
  EXPECT_EQ(found("", graph + "tensors=1,4 update=5 end").at(0).at("bytes"), kBytes);
}

TEST_F(RoundTrips, ABriefNodeDoesNotBorrowTheBytesOfItsLongerNamesakes) {
  const std::string brief = " kernel=maps grid=8192 ns=2000 tensors=6,0 launch=1 ";
  const std::string graph = map(4, 5) + product(5, 6) + map(7, 8) + product(8, 6);
  EXPECT_EQ(found("", "graph=6" + graph + brief + map(0, 1) + product(1, 6) + "end").size(), 0);
}

TEST_F(RoundTrips, CannotBeShownInAGraphThatBranches) {
  EXPECT_EQ(found("", "branching graph=6" + chain + "end").size(), 0);
}

TEST_F(RoundTrips, PassThroughTensorMaps) {
  const std::string by_tma = " kernel=maps_by_tma ns=30000 tensors=1,2 launch=1 ";
  EXPECT_EQ(found(product(5, 0) + map(0, 1) + by_tma + map(2, 3) + product(3, 4)).at(0).at("bytes"),
            2 * kBytes);
  const Json kernel = profile(kCubin + by_tma).json.at("kernels").at(0);
  EXPECT_EQ(kernel.at("bytes_read"), kBytes);
  EXPECT_EQ(kernel.at("bytes_written"), kBytes);
}

TEST_F(RoundTrips, ATensorMapThatReachesBeyondWhatTheLaunchCanMoveGivesNoBytes) {
  const Json kernel =
      profile(std::string(kCubin) + "kernel=maps_by_tma ns=1000 tensors=1,2 launch=1")
          .json.at("kernels")
          .at(0);
  EXPECT_EQ(kernel.at("bytes_read"), nullptr);
}

TEST_F(RoundTrips, AreNotTheStateOfALoop) { EXPECT_EQ(found(map(0, 1) + map(1, 0)).size(), 0); }

}  // namespace
}  // namespace warpgauge::test
