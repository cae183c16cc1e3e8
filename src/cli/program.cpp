

#include "cli/commands.hpp"
#include "warpgauge/experiment.hpp"

namespace warpgauge {

int run_program(int argc, const char* const* argv, const Suite& suite) {
  std::vector<cli::Command> commands = cli::file_commands();
  commands.insert(commands.begin(), {cli::run_command(suite, {argv, argv + argc}),
                                     cli::list_command(suite), cli::prove_command(suite)});
  return cli::dispatch(argc, argv, commands);
}

}  // namespace warpgauge
