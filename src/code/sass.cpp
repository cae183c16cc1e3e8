#include "code/sass.hpp"

#include <algorithm>
#include <string_view>

namespace warpgauge::code {
namespace {

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

std::string take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text = trim(text.substr(word.size()));
  return std::string(word);
}

// "/*0040*/   @P1 BRA 0x140 ;   /* 0x000000000000781c */"
std::optional<Instruction> parse_instruction(std::string_view line) {
  const std::size_t address_end = line.find("*/");
  const std::size_t end = line.find(';');
  if (!line.starts_with("/*") || end == std::string_view::npos || end < address_end) return {};
  Instruction instruction;
  instruction.address = std::stoull(std::string(line.substr(2, address_end - 2)), nullptr, 16);
  std::string_view text = trim(line.substr(address_end + 2, end - address_end - 2));
  if (text.starts_with('@')) instruction.predicate = take_word(text);
  instruction.opcode = take_word(text);
  instruction.operands = text;
  if (instruction.opcode == "NOP" || instruction.predicate == "@!PT") return {};
  return instruction;
}

bool is_branch(const Instruction& instruction) { return instruction.opcode.starts_with("BRA"); }

bool falls_through(const Instruction& instruction) {
  // A branch can also carry its condition as an operand: "BRA.U UP0, 0x140".
  if (!instruction.predicate.empty() || instruction.operands.find(',') != std::string::npos) {
    return true;
  }
  return !is_branch(instruction) && instruction.opcode != "EXIT" &&
         !instruction.opcode.starts_with("RET");
}

using Edges = std::vector<std::vector<std::size_t>>;

std::vector<bool> reachable(const Edges& edges, std::size_t from) {
  std::vector<bool> seen(edges.size());
  std::vector<std::size_t> pending{from};
  while (!pending.empty()) {
    const std::size_t node = pending.back();
    pending.pop_back();
    for (const std::size_t next : edges[node]) {
      if (!seen[next]) pending.push_back(next);
      seen[next] = true;
    }
  }
  return seen;
}

struct ControlFlow {
  Edges forward;
  Edges backward;
  std::vector<std::size_t> loop_heads;

  explicit ControlFlow(const std::vector<Instruction>& code)
      : forward(code.size()), backward(code.size()) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (falls_through(code[i])) connect(i, i + 1);
      const std::size_t hex = code[i].operands.rfind("0x");
      if (!is_branch(code[i]) || hex == std::string::npos) continue;
      const std::uint64_t address = std::stoull(code[i].operands.substr(hex), nullptr, 16);
      const std::size_t target =
          std::ranges::lower_bound(code, address, {}, &Instruction::address) - code.begin();
      connect(i, target);
      // Every kernel ends with a branch to itself, which nothing reaches.
      if (target < i) loop_heads.push_back(target);
    }
  }

  void connect(std::size_t from, std::size_t to) {
    if (to >= forward.size()) return;
    forward[from].push_back(to);
    backward[to].push_back(from);
  }
};

}  // namespace

std::vector<Function> parse_sass(std::istream& listing) {
  constexpr std::string_view kArch = "code for sm_";
  constexpr std::string_view kFunction = "Function : ";
  std::vector<Function> functions;
  int arch = 0;
  for (std::string raw; std::getline(listing, raw);) {
    const std::string_view line = trim(raw);
    if (line.starts_with(kArch)) {
      arch = std::stoi(std::string(line.substr(kArch.size())));
    } else if (line.starts_with(kFunction)) {
      functions.push_back({std::string(line.substr(kFunction.size())), arch, {}});
    } else if (auto instruction = parse_instruction(line); instruction && !functions.empty()) {
      functions.back().instructions.push_back(std::move(*instruction));
    }
  }
  return functions;
}

std::vector<Instruction> largest_loop(const std::vector<Instruction>& instructions) {
  const ControlFlow flow(instructions);
  std::vector<Instruction> largest;
  for (const std::size_t head : flow.loop_heads) {
    const std::vector<bool> after = reachable(flow.forward, head);
    const std::vector<bool> before = reachable(flow.backward, head);
    std::vector<Instruction> loop;
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      if (after[i] && before[i]) loop.push_back(instructions[i]);
    }
    if (loop.size() > largest.size()) largest = std::move(loop);
  }
  return largest;
}

// FNV-1a. Result files keep the hash, so it cannot be std::hash, which varies between libraries.
std::uint64_t hash_of(const std::vector<Instruction>& instructions) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const Instruction& i : instructions) {
    for (const unsigned char byte : i.predicate + ' ' + i.opcode + ' ' + i.operands + ';') {
      hash = (hash ^ byte) * 0x100000001B3;
    }
  }
  return hash;
}

}  // namespace warpgauge::code
