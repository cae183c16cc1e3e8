#include "support/process.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpgauge::test {

namespace fs = std::filesystem;

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "warpgauge-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return *this / name;
}

Strings Folder::names() const {
  Strings names;
  for (const auto& entry : fs::directory_iterator(path_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Process::Process(const Strings& command, const Strings& environment, const std::string& terminal)
    : id_(fork()) {
  if (id_ < 0) throw std::runtime_error("cannot fork");
  setpgid(id_, id_);  // on both sides, so that neither has to wait for the other
  if (id_ != 0) return;
  std::signal(SIGINT, SIG_DFL);  // a background job inherits it ignored
  const auto redirect = [](const std::string& path, int stream) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_NOCTTY, 0600);
    if (file < 0) _exit(127);
    dup2(file, stream);
  };
  redirect(streams_ / "out", STDOUT_FILENO);
  redirect(terminal.empty() ? streams_ / "err" : terminal, STDERR_FILENO);
  Strings settings = environment;
  for (std::string& setting : settings) putenv(setting.data());
  Strings words = command;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  execvp(words.at(0).c_str(), argv.data());
  _exit(127);
}

void Process::signal(int number) const { kill(-id_, number); }

Finished Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          contents_of(streams_ / "out"), contents_of(streams_ / "err")};
}

Finished run(const Strings& command, const Strings& environment) {
  return Process(command, environment).wait();
}

Finished warpgauge(Strings arguments, const Strings& environment) {
  arguments.insert(arguments.begin(), kProgram);
  return run(arguments, environment);
}

}  // namespace warpgauge::test
