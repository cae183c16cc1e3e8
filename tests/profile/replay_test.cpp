// `profile --trace` on cubins that nvcc made, from the command line through the capture and the
// replay to a diagnosis. The stand-in driver takes a launch's time from the machine code it is
// given.
#include <csignal>
#include <map>

#include <fmt/format.h>

#include "profile/profiling.hpp"

namespace warpgauge::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Use {
  int per_x;  // bytes from one thread to the next
  int per_y;
  int microseconds = 0;  // that its four instructions cost
  int bytes = 4;
};

class ProfileReplay : public Tracing {
 protected:
  static constexpr const char* kExample = WARPGAUGE_SOURCE_FOLDER "/examples/profile/transposes.cu";
  static constexpr const char* kTransposes = WARPGAUGE_STAND_INS "/transposes.cubin";
  static constexpr int kRow = 4096 * 4;

  static constexpr Use kAlongRows{4, kRow};

  // The steps for a transpose, whose loop is unrolled: the same opcode comes again 8 rows on.
  static std::string transpose(const std::string& symbol, int microseconds,
                               const std::map<std::string, Use>& uses) {
    static const std::string kListing = run({WARPGAUGE_NVDISASM, "-c", kTransposes}).out;
    std::string steps = fmt::format(" cubin={} grid=128,128 block=32,8 kernel={} ns={}000",
                                    kTransposes, symbol, microseconds);
    std::map<std::string, int> rows;
    std::istringstream code(kListing.substr(kListing.find("\n.text." + symbol + ':')));
    for (std::string line; std::getline(code, line) && !line.starts_with("//---");) {
      const Strings fields = words(line);
      if (fields.size() < 2 || !uses.contains(fields[1].substr(0, 3))) continue;
      const auto& [opcode, use] = *uses.find(fields[1].substr(0, 3));
      const int row = std::exchange(rows[opcode], rows[opcode] + 8);
      steps += fmt::format(" access={},{},{},{},{},{},{}", opcode,
                           std::stoi(fields[0].substr(2), nullptr, 16), use.bytes, row * use.per_y,
                           use.per_x, use.per_y, 250 * use.microseconds);
    }
    return steps + ' ';
  }
  static std::string naive() {
    return transpose("_Z15transpose_naivePKfPf", 334,
                     {{"LDG", {4, kRow, 20}}, {"STG", {kRow, 4, 280}}});
  }
  static std::string tiled() {
    return transpose(
        "_Z15transpose_tiledPKfPf", 83,
        {{"LDG", kAlongRows}, {"STS", {4, 128}}, {"LDS", {128, 4, 32}}, {"STG", kAlongRows}});
  }
  static std::string padded() {
    return transpose(
        "_Z16transpose_paddedPKfPf", 48,
        {{"LDG", kAlongRows}, {"STS", {4, 132}}, {"LDS", {132, 4}}, {"STG", kAlongRows}});
  }
  // For counts alone: the accesses are not those of its code.
  static std::string any(const std::string& steps) {
    return "cubin=" WARPGAUGE_STAND_INS "/frames.cubin kernel=has_no_frame " + steps;
  }

  static std::int64_t line_marked(const std::string& fault) {
    const std::string source = contents_of(kExample);
    return 1 + std::ranges::count(source.substr(0, source.find("// fault: " + fault)), '\n');
  }

  // Of each kernel: its first diagnosis, or else how its replay went.
  static std::string verdicts(const Profiled& got) {
    std::string all;
    for (const Json& kernel : got.json.at("kernels")) {
      const Json& diagnoses = kernel.at("diagnoses");
      const Json& replay = kernel.at("replay");
      all += replay.is_null() ? "-" : replay.at("status").get<std::string>();
      all += diagnoses.empty() ? " " : ':' + diagnoses[0].at("kind").get<std::string>() + ' ';
    }
    return all;
  }
};

TEST_F(ProfileReplay, TheExamplesFaultsAreFoundAtTheirLinesAndPriced) {
  const Profiled got =
      profile(naive() + "launch=20" + tiled() + "launch=20" + padded() + "launch=20");
  ASSERT_EQ(got.code, 0) << got.err;
  EXPECT_EQ(got.notes(), "[]");
  ASSERT_EQ(verdicts(got), "ok:uncoalesced ok:bank_conflict ok ");
  EXPECT_EQ(got.list("bytes_read"), "[67108864,67108864,67108864]");
  EXPECT_EQ(got.list("bytes_written"), got.list("bytes_read"));
  const Json best = got.json.at("opportunities").at(0);
  EXPECT_EQ(best.at("line"), line_marked("uncoalesced"));
  EXPECT_EQ(best.at("saving_ns"), 20 * (334'000 - got.each("predicted_ns").at(0).get<double>()));
  EXPECT_EQ(got.list("predicted_ns"), "[89000.0,51000.0,null]");
  for (const auto& [kernel, fault] : {std::pair{0, "uncoalesced"}, {1, "bank_conflict"}}) {
    const Json first = got.each("diagnoses").at(kernel).at(0);
    EXPECT_EQ(first.at("file"), kExample);
    EXPECT_EQ(first.at("line"), line_marked(fault));
    EXPECT_EQ(first.at("measured"), true);
  }
  EXPECT_THAT(warpgauge({"show", result_file}).out,
              HasSubstr(fmt::format(
                  "about 89 us once fixed\n"
                  "  Memory accesses take 90% of its time: without them it ran in 34 us.\n"
                  "  transposes.cu:{}  uncoalesced store: 32 sectors",
                  line_marked("uncoalesced"))));
}

TEST_F(ProfileReplay, WaitingIsMeasuredWithFewerBlocksOnAnSm) {
  const Profiled got =
      profile(transpose("_Z15transpose_naivePKfPf", 200, {{"LDG", {1, kRow, 40, 1}}}) +
              "grid=132,80 waiting_ns=160000 launch=1");
  ASSERT_EQ(verdicts(got), "ok:too_few_bytes_in_flight ");
  // Sixteen bytes at a time leave a sixteenth of the waiting.
  EXPECT_NEAR(got.each("predicted_ns").at(0).get<double>(), 50'000, 1);
}

TEST_F(ProfileReplay, AFaultThatOnlyALibraryCouldFixIsNoOpportunity) {
  const Profiled got = profile(tiled() + "operator=to launch=20 end");
  EXPECT_EQ(verdicts(got), "ok:bank_conflict ");
  EXPECT_EQ(got.json.at("opportunities"), Json::array());
}

TEST_F(ProfileReplay, RunsTheProgramOnceEvenIfItFails) {
  const Profiled got = profile(naive() + "launch=1 append=" + folder / "runs" + " exit=3");
  EXPECT_EQ(got.code, 1);
  EXPECT_EQ(contents_of(folder / "runs"), "ran\n");
  EXPECT_EQ(verdicts(got), "ok:uncoalesced ");
}

TEST_F(ProfileReplay, FollowsGraphsAndOtherProcesses) {
  const Profiled got = profile_command(
      {"sh", "-c",
       "$0 graph=3" + naive() + "launch=2" + tiled() + "launch=1 end; $0" + padded() + "launch=2",
       kStandIn});
  EXPECT_EQ(verdicts(got), "ok:uncoalesced ok:bank_conflict ok ") << got.err;
}

TEST_F(ProfileReplay, CapturesAgainIfTheFirstLaunchWasNotTypical) {
  const Profiled got =
      profile(naive() + "ns=900000 launch=1 ns=334000 launch=9 await_save launch=1");
  EXPECT_EQ(got.each("replay").at(0).at("time_ns"), 334'000);
}

TEST_F(ProfileReplay, LeavesAloneWhatDoesNotMatterOrWaitsForOtherGpus) {
  const Profiled got =
      profile(naive() + "launch=20 kernel=ncclDevKernel_Sum launch=5" + padded() + "launch=1");
  EXPECT_EQ(verdicts(got), "ok:uncoalesced skipped - ");
  EXPECT_EQ(got.each("replay").at(1).at("reason"), "it waits for other GPUs");
}

TEST_F(ProfileReplay, CoversTheUsersKernelsHoweverLongNvidiasTake) {
  const std::string product = naive() + "kernel=nvjet_sm90_product launch=200";
  EXPECT_EQ(verdicts(profile(product + tiled() + "launch=1")), "skipped ok:bank_conflict ");
  EXPECT_EQ(profile(product).code, 0);
}

TEST_F(ProfileReplay, AReplayOfAnotherTimeGivesTheCountedFaultWithoutAPrice) {
  const Profiled got = profile(naive() + "replay_ns=370000 launch=2");
  EXPECT_EQ(verdicts(got), "failed:uncoalesced ");
  EXPECT_EQ(got.each("replay").at(0).at("experiments"), Json::array());
  EXPECT_THAT(got.each("replay").at(0).at("reason"), HasSubstr("in the program"));
  EXPECT_EQ(got.each("diagnoses").at(0).at(0).at("saving_ns"), nullptr);
  EXPECT_EQ(got.list("predicted_ns"), "[null]");
  EXPECT_THAT(warpgauge({"show", result_file}).out,
              testing::ContainsRegex("\n<[0-9]+ us  transposes.cu:"));
}

TEST_F(ProfileReplay, AnAlteredKernelThatFaultsCostsOnlyThatExperiment) {
  const Profiled got = profile(naive() + "if_altered=fault launch=2");
  EXPECT_EQ(got.list("predicted_ns"), "[89000.0]");
  EXPECT_THAT(got.list("replay"), Not(HasSubstr("no memory accesses")));
}

TEST_F(ProfileReplay, AnAlteredKernelThatHangsCostsOnlyThatExperiment) {
  const Profiled got = profile(tiled() + "if_altered=hang launch=2");
  EXPECT_EQ(got.list("predicted_ns"), "[51000.0]");
}

TEST_F(ProfileReplay, SaysWhenTheProgramsAddressesCannotBeHad) {
  environment.emplace_back("STAND_IN_REFUSES=addresses");
  EXPECT_THAT(profile(naive() + "launch=1").each("replay").at(0).at("reason"),
              HasSubstr("addresses"));
}

TEST_F(ProfileReplay, DoesNotHangAProgramWhoseStreamWaitsForIt) {
  const Profiled got = profile("stick" + naive() + "launch=1" + tiled() + "launch=1");
  EXPECT_EQ(got.code, 0);
  EXPECT_EQ(verdicts(got), "skipped skipped ");
}

TEST_F(ProfileReplay, LinesStillHaveTheirCostsWhereTheSanitizerIsMissingOrRefuses) {
  const Strings usual = environment;
  for (const auto& [setting, message] :
       {std::pair{"WARPGAUGE_SANITIZER=/absent.so", "Only the file in WARPGAUGE_SANITIZER"},
        {"STAND_IN_REFUSES=sanitizerAddPatchesFromFile", "gVisor"}}) {
    environment = usual;
    environment.emplace_back(setting);
    const Profiled got = profile(naive() + "launch=3");
    EXPECT_EQ(got.code, 0) << got.err;
    EXPECT_THAT(got.notes(), HasSubstr(message));
    EXPECT_EQ(got.list("sites"), "[null]");
    EXPECT_THAT(warpgauge({"show", result_file}).out,
                HasSubstr(fmt::format("transposes.cu:{} global store   280 us less without it",
                                      line_marked("uncoalesced"))));
  }
}

TEST_F(ProfileReplay, NamesAnArgumentsCopyThoughItCanBeNeitherCountedNorSwitchedOff) {
  environment.emplace_back("WARPGAUGE_SANITIZER=/absent.so");
  const Profiled got = profile(any("kernel=copies_its_argument ns=900000 launch=1"));
  ASSERT_EQ(verdicts(got), "ok:local_memory ");
  const Json first = got.each("diagnoses").at(0).at(0);
  EXPECT_THAT(first.at("advice"), HasSubstr("__grid_constant__"));
  EXPECT_EQ(first.at("saving_ns"), nullptr);
}

TEST_F(ProfileReplay, CtrlCEndsTheProgramAndNotTheDiagnosis) {
  const auto interrupted = [&](const std::string& signal) {
    return parsed(in_shell(
        "exec setsid -w",
        call({"sh", "-c", "$0" + naive() + "launch=1; kill -" + signal + " 0", kStandIn})));
  };
  const Profiled got = interrupted("INT");
  EXPECT_EQ(got.code, 128 + SIGINT);
  EXPECT_EQ(verdicts(got), "ok:uncoalesced ");
  EXPECT_EQ(verdicts(interrupted("TERM")), "- ");
}

TEST_F(ProfileReplay, AnInterruptEndsTheDiagnosisAndKeepsTheTimes) {
  const std::string tool = folder.write("nvdisasm", "#!/bin/bash\nkill -INT $PPID\n");
  permissions(std::filesystem::path(tool), std::filesystem::perms::owner_all);
  environment.back() = "PATH=" + folder / "";
  const Profiled got = profile(naive() + "launch=200");
  EXPECT_EQ(got.code, 128 + SIGINT);
  EXPECT_THAT(got.err, HasSubstr("the diagnosis was interrupted"));
  EXPECT_EQ(got.list("launches"), "[200]");
  EXPECT_EQ(got.list("sites"), "[null]");
}

TEST_F(ProfileReplay, CapturesAreInAPrivateFileWithoutAName) {
  const Finished got = run(call({"sh", "-c",
                                 "$0" + naive() +
                                     "launch=1; cd $WARPGAUGE_PROFILE_FOLDER; stat -L -c 'mode %a, "
                                     "%h links' store; grep -rl ELF . || echo no copy",
                                 kStandIn}),
                           environment);
  EXPECT_THAT(got.err, HasSubstr("mode 600, 0 links\nno copy\n"));
}

TEST_F(ProfileReplay, CapturesLessWhereThereIsLittleRoom) {
  const Profiled got = parsed(in_shell("ulimit -f 20000;", call(stand_in(naive() + "launch=1"))));
  EXPECT_THAT(got.notes(), HasSubstr("little memory to spare"));
  EXPECT_EQ(verdicts(got), "ok:uncoalesced ");
}

TEST_F(ProfileReplay, IndicesThatWereCapturedInPartStayInRange) {
  const Profiled got =
      parsed(in_shell("ulimit -f 20000;", call(stand_in(naive() + "indices launch=1"))));
  EXPECT_EQ(verdicts(got), "ok:uncoalesced ");
}

TEST_F(ProfileReplay, CountsEachKindOfAccess) {
  const Profiled got = profile(
      any("grid=10 block=32 access=STG,16,8,4096,64 access=LDS,32,4,0,16 access=STL,48,4,0,4 "
          "access=LDGSTS,64,16,65536,16 access=LDSM,80,16,0,128 launch=1"));
  Strings sites;
  const Json all = got.each("sites").at(0);
  for (const Json& site : all) {
    const bool is_shared = site["space"] == "shared";
    sites.push_back(Json{site["address"], site["space"], site["op"], site["requests"],
                         site[is_shared ? "wavefronts" : "sectors"],
                         site[is_shared ? "ideal_wavefronts" : "ideal_sectors"]}
                        .dump());
  }
  EXPECT_EQ(sites, words(R"([16,"global","store",10,320,80] [32,"shared","load",10,40,10]
                            [48,"local","store",10,320,40] [64,"global","load",10,160,160]
                            [64,"shared","store",10,40,40] [80,"shared","load",10,320,40])"));
  EXPECT_EQ(got.list("bytes_read"), "[5120]");
  EXPECT_EQ(got.list("bytes_written"), "[2560]");
}

#ifdef WARPGAUGE_SANITIZER_HAS_BULK_COPIES
TEST_F(ProfileReplay, CountsBulkCopiesAndDoesWithoutWhereTheLibraryIsOlder) {
  const std::string steps =
      any("grid=10 block=32 access=LDG,0,4,0,4 access=UBLKCP.S.G,16,2048,4096 "
          "access=UBLKCP.G.S,32,512,4096 launch=1");
  const Profiled got = profile(steps);
  EXPECT_EQ(got.list("bytes_read"), "[21760]");
  EXPECT_EQ(got.list("bytes_written"), "[5120]");
  environment.emplace_back("STAND_IN_REFUSES=on_bulk_load");
  EXPECT_EQ(profile(steps).list("bytes_read"), "[1280]");
}
#endif

TEST_F(ProfileReplay, ScalesUpTheBlocksThatItSampled) {
  const Profiled got =
      profile(any("grid=20000 block=32 access=LDG,16,4,4096,32 ns=3000000 launch=1"));
  EXPECT_EQ(got.each("sites").at(0).at(0).at("sectors"), 20000 * 32);
  EXPECT_EQ(got.list("bytes_read"), "[2560000]");
}

TEST_F(ProfileReplay, TimingAloneGivesTheStackFrameAsLocalMemory) {
  options = "";
  EXPECT_EQ(profile(any("launch=1 kernel=indexes_an_array launch=2")).list("local_bytes"),
            "[256,0]");
}

}  // namespace
}  // namespace warpgauge::test
