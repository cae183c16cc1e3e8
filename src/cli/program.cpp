#include "cli/commands.hpp"
#include "warpgauge/main.hpp"

namespace warpgauge {

int run_program(int argc, const char* const* argv, const Suite& suite) {
  std::vector<cli::Command> commands = cli::file_commands();
  commands.insert(commands.begin(), {cli::run_command(suite, {argv, argv + argc}),
                                     cli::list_command(suite), cli::prove_command(suite)});
  return cli::dispatch(argc, argv, commands);
}

int run_program(int argc, const char* const* argv, std::vector<Experiment> (*describe)(),
                CodeCatalogue code) try {
  return run_program(argc, argv, make_suite(describe(), code));
} catch (const std::exception& error) {
  cli::tell(error.what());
  return cli::kBadCall;
}

}  // namespace warpgauge
