#include "results/output_file.hpp"

#include <csignal>

#include <gmock/gmock.h>
#include <sys/resource.h>

#include "support/process.hpp"

namespace warpgauge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(OutputFile, ChangesNothingUntilItIsWritten) {
  const Folder folder;
  const OutputFile file(folder.write("out.json", "old"));
  EXPECT_EQ(contents_of(folder / "out.json"), "old");
  file.write("new");
  EXPECT_EQ(contents_of(folder / "out.json"), "new");
  EXPECT_THAT(folder.names(), ElementsAre("out.json"));
}

TEST(OutputFile, AFailedWriteLeavesTheOldFile) {
  const Folder folder;
  const OutputFile file(folder.write("out.json", "old"));
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit full_disk{4, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full_disk);
  EXPECT_THROW(file.write("more than four bytes"), std::system_error);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(contents_of(folder / "out.json"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("out.json"));
}

TEST(OutputFile, KeepsLinksAndDevices) {
  const Folder folder;
  std::filesystem::create_symlink("target.json", folder / "link.json");
  OutputFile(folder / "link.json").write("new");
  EXPECT_TRUE(std::filesystem::is_symlink(folder / "link.json"));
  EXPECT_EQ(contents_of(folder / "target.json"), "new");
  OutputFile("/dev/null").write("new");
  EXPECT_TRUE(std::filesystem::is_character_file("/dev/null"));
}

TEST(OutputFile, RefusesAPathThatCannotBeWritten) {
  const Folder folder;
  std::filesystem::create_symlink("loop", folder / "loop");
  for (const auto& [path, cause] : {std::pair{folder / "none/out.json", "No such file"},
                                    {folder / ".", "Is a directory"},
                                    {folder / "loop", "symbolic links"},
                                    {folder / std::string(300, 'x'), "too long"},
                                    {"", "empty"}}) {
    const auto open = [name = path] { OutputFile{name}; };
    EXPECT_THAT(open, ThrowsMessage<std::runtime_error>(HasSubstr(cause))) << path;
  }
}

}  // namespace
}  // namespace warpgauge::test
