#include <filesystem>

#include "cli/commands.hpp"
#include "warpgauge/experiment.hpp"

namespace warpgauge {

int run_program(int argc, const char* const* argv, const Suite& suite) {
  // Result files get passed around, so they name the program and not the folder that it was in.
  const std::string program = std::filesystem::path(argv[0]).filename();
  std::vector<cli::Command> commands = cli::file_commands();
  commands.insert(commands.begin(), {cli::run_command(suite, program), cli::list_command(suite),
                                     cli::prove_command(suite)});
  return cli::dispatch(argc, argv, commands);
}

}  // namespace warpgauge
