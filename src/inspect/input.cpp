#include "inspect/input.hpp"

#include <array>
#include <fstream>
#include <system_error>

#include <elf.h>
#include <ext/stdio_filebuf.h>

#include "code/ptxas_log.hpp"
#include "code/text.hpp"
#include "inspect/child.hpp"
#include "inspect/json.hpp"

namespace warpgauge::inspect {
namespace {

using namespace std::string_view_literals;

std::optional<Container> container_of(std::string_view head) {
  if (head.starts_with(ELFMAG) && head.size() >= sizeof(Elf64_Ehdr)) {
    const auto byte = [&](std::size_t offset) { return static_cast<unsigned char>(head[offset]); };
    if (byte(offsetof(Elf64_Ehdr, e_machine)) == EM_CUDA) return Container::device_code;
    return byte(offsetof(Elf64_Ehdr, e_type)) == ET_REL ? Container::object
                                                        : Container::linked_program;
  }
  if (head.starts_with("\x50\xed\x55\xba")) return Container::device_code;  // a fatbin
  if (head.starts_with("!<arch>\n") || head.starts_with("!<thin>\n")) return Container::object;
  // From Windows: an object, or a program.
  if (head.starts_with("\x64\x86")) return Container::object;
  if (head.starts_with("MZ") && code::contains(head, "PE\0\0"sv)) return Container::linked_program;
  return {};
}

bool is_packed(std::string_view head) {
  return std::ranges::any_of(std::array{"\x1f\x8b"sv, "PK\3\4"sv, "\x28\xb5\x2f\xfd"sv,
                                        "\xfd"
                                        "7zXZ"sv,
                                        "BZh9"sv},
                             [&](std::string_view magic) { return head.starts_with(magic); });
}

bool has_inspections_keys(std::string_view head) {
  return code::contains(head, "\"kernels\"") || code::contains(head, "\"device_functions\"");
}

// A log may start with a brace too, so one of the keys must follow.
bool is_inspection(std::string_view head) {
  const std::size_t start = head.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return start != code::kNowhere && head[start] == '{' && has_inspections_keys(head);
}

const char* why_empty(std::string_view head) {
  if (has_inspections_keys(head)) return " has other text before its JSON; remove that";
  if (code::contains(head, "\"context\""))
    return " is the result of a run; that goes after --costs";
  return " has no resource lines of ptxas or nvlink. Add -Xptxas -v (or --resource-usage) to "
         "nvcc's flags, rebuild, and keep standard error too: 2>&1 | tee build.log";
}

class Inputs {
 public:
  Inputs(Disassemble disassemble, Selection& selection)
      : disassemble_(disassemble), selection_(selection) {}

  void read(const std::string& file) {
    if (file == "-") {
      __gnu_cxx::stdio_filebuf<char> buffer(stdin, std::ios::in);
      std::istream stream(&buffer);
      return read(stream, "standard input", false);
    }
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw std::system_error(errno, std::generic_category(), "cannot read " + file);
    if (std::filesystem::is_directory(file)) {
      throw std::runtime_error(file + " is a folder; name the logs or binaries in it");
    }
    read(stream, file, std::filesystem::is_regular_file(file));
  }

  code::Inventory finish() {
    add_wanted(logs_.inventory());
    return std::move(all_);
  }

 private:
  void read(std::istream& stream, const std::string& name, bool is_file) {
    std::string head(4096, '\0');
    head.resize(stream.read(head.data(), std::ssize(head)).gcount());
    if (const auto container = container_of(head)) {
      ScratchFolder scratch;
      const auto path = is_file ? std::filesystem::canonical(name) : scratch.path() / "input";
      if (!is_file) save(head, stream, path);
      add(read_binary({name, path, *container}, disassemble_, selection_));
    } else if (is_packed(head)) {
      throw std::runtime_error(name + " is compressed. Unpack it first; `-` reads a pipe.");
    } else if (is_inspection(head)) {
      head.append(std::istreambuf_iterator<char>(stream), {});
      add_wanted({functions_from_json(head, name)});
    } else if (!logs_.read(stream, name, head)) {
      throw std::runtime_error(name + why_empty(head));
    }
  }

  // cuobjdump cannot read a pipe.
  static void save(std::string_view head, std::istream& rest, const std::filesystem::path& path) {
    std::ofstream copy(path, std::ios::binary);
    copy << head;
    if (rest.peek() != EOF) copy << rest.rdbuf();
    if (!copy.flush()) throw std::runtime_error("cannot write " + path.string());
  }

  void add_wanted(code::Inventory inventory) {
    selection_.learn(inventory.functions);
    std::erase_if(inventory.functions,
                  [&](auto& found) { return !selection_.wants(found.symbol); });
    add(std::move(inventory));
  }

  void add(code::Inventory inventory) {
    selection_.learn(inventory.functions);
    if (all_.functions.empty()) std::swap(all_.functions, inventory.functions);
    std::ranges::move(inventory.functions, std::back_inserter(all_.functions));
    std::ranges::move(inventory.warnings, std::back_inserter(all_.warnings));
  }

  Disassemble disassemble_;
  Selection& selection_;
  code::LogReader logs_;
  code::Inventory all_;
};

}  // namespace

code::Inventory read_inputs(const std::vector<std::string>& files, Disassemble disassemble,
                            Selection& selection) {
  Inputs inputs(disassemble, selection);
  for (const std::string& file : files) inputs.read(file);
  return inputs.finish();
}

}  // namespace warpgauge::inspect
