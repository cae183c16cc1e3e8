#include "inspect/selection.hpp"

#include <csignal>

#include <sys/time.h>
#include <unistd.h>

#include "code/names.hpp"
#include "code/text.hpp"
#include "inspect/child.hpp"

namespace warpgauge::inspect {
namespace {

// "_Z1fv" for "__nv_static_4__a_cu__Z1fv" and for "_Z1fv$11".
std::string_view undecorated(std::string_view symbol) {
  constexpr std::string_view kStatic = "__nv_static_";
  if (symbol.starts_with(kStatic)) {
    const std::string_view rest = symbol.substr(kStatic.size());
    const std::size_t length = code::leading_number(rest).value_or(0);
    const std::string_view module = code::after(rest, "_");
    if (length > 0 && module.size() > length + 1) symbol = module.substr(length + 1);
  }
  const std::size_t last = symbol.find_last_not_of("0123456789");
  const bool is_copy = last != code::kNowhere && last > 0 && symbol[last] == '$';
  return is_copy ? symbol.substr(0, last) : symbol;
}

int write_signatures(std::span<const std::string> symbols) {
  constexpr std::size_t kLongestReadable = std::size_t{16} << 10;
  constexpr std::size_t kLongestPlausible = std::size_t{256} << 10;
  constexpr itimerval kPatience{.it_value = {.tv_usec = 100'000}};
  std::signal(SIGVTALRM, SIG_DFL);
  for (const std::string& symbol : symbols) {
    setitimer(ITIMER_VIRTUAL, &kPatience, nullptr);
    std::string line = code::demangle(std::string(undecorated(symbol)));
    if (line.size() > kLongestPlausible) return EXIT_FAILURE;
    if (line.size() > kLongestReadable || line.starts_with("_Z")) line.clear();
    line += '\0';
    if (write(STDOUT_FILENO, line.data(), line.size()) != std::ssize(line)) return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

// A symbol of 200 bytes can expand to terabytes, and the demangler takes no limit. So it runs in a
// child that a timer ends. A signature is empty where it failed.
std::vector<std::string> signatures_of(std::span<const std::string> symbols) {
  constexpr int kMostAttempts = 8;
  std::vector<std::string> signatures;
  for (int attempt = 0; attempt < kMostAttempts && signatures.size() < symbols.size(); ++attempt) {
    run_child([rest = symbols.subspan(signatures.size())] { return write_signatures(rest); },
              [&](std::istream& output) {
                for (std::string line; std::getline(output, line, '\0') && !output.eof();) {
                  signatures.push_back(line);
                }
              });
    signatures.emplace_back();  // for the symbol that ended the child, if one did
  }
  signatures.resize(symbols.size());
  return signatures;
}

}  // namespace

std::string identity_of(std::string_view symbol) {
  std::string identity;
  symbol = undecorated(symbol);
  // A mangled name is its length, then its characters.
  for (std::size_t start = 0; (start = symbol.find_first_of("123456789")) != code::kNowhere;) {
    identity += symbol.substr(0, start);
    symbol.remove_prefix(start);
    const std::string_view digits = symbol.substr(0, symbol.find_first_not_of("0123456789"));
    symbol.remove_prefix(digits.size());
    if (symbol.starts_with("_GLOBAL__N_") || symbol.starts_with("_INTERNAL_")) {
      const std::size_t length = code::leading_number(digits).value_or(0);
      symbol.remove_prefix(std::min(length, symbol.size()));
      identity += '?';
    } else {
      identity += digits;
    }
  }
  return identity.append(symbol);
}

void Selection::learn(std::span<const code::Resources> functions) {
  std::vector<std::string> mangled;
  std::vector<std::pair<const std::string, Known>*> added;
  for (const code::Resources& function : functions) {
    const auto [entry, is_new] = known_.try_emplace(function.symbol);
    if (!is_new) continue;
    entry->second.signature = function.symbol;
    added.push_back(&*entry);
    // An extern "C" kernel called `f` would demangle as the type float.
    if (undecorated(function.symbol).starts_with("_Z")) mangled.push_back(function.symbol);
  }
  std::vector<std::string> signatures = signatures_of(mangled);
  for (std::size_t i = 0; i < mangled.size(); ++i) {
    if (!signatures[i].empty()) known_[mangled[i]].signature = std::move(signatures[i]);
  }
  if (!filter_) return;
  for (auto* entry : added) {
    auto& [symbol, known] = *entry;
    known.wanted = filter_->found_in(symbol) || filter_->found_in(known.signature) ||
                   filter_->found_in(code::without_signature(known.signature));
  }
}

}  // namespace warpgauge::inspect
