#include "profile/inject/python_frames.hpp"

#include <array>
#include <cstring>
#include <string_view>

#include <dlfcn.h>

namespace warpgauge::profile {
namespace {

// Offsets in CPython's structs, from its headers. They are fixed within a minor version.
struct Layout {
  std::string_view version;
  int frame_in_thread;  // in PyThreadState
  int frame_in_cframe;  // for the two versions in which that is a _PyCFrame
  int previous;         // these three are in a frame
  int code;
  int instruction;
  int filename;  // and these two in PyCodeObject
  int bytecode;  // for the versions in which `instruction` points into it
};
constexpr int kAbsent = -1;
constexpr std::array kLayouts = {Layout{"3.10.", 24, kAbsent, 24, 32, 96, 104, kAbsent},
                                 Layout{"3.11.", 56, 8, 48, 32, 56, 112, 184},
                                 Layout{"3.12.", 56, 0, 8, 0, 56, 112, 192},
                                 Layout{"3.13.", 72, kAbsent, 8, 0, 56, 112, 200},
                                 Layout{"3.14.", 72, kAbsent, 8, 0, 56, 112, 208}};

using Object = std::uintptr_t;

// None of these functions allocates, or changes a reference count.
struct Python {
  const Layout* layout = nullptr;
  const void* code_type = nullptr;
  const char* (*version)() = nullptr;
  int (*is_running)() = nullptr;
  Object (*this_thread)() = nullptr;
  int (*line_of_frame)(Object) = nullptr;
  int (*line_in_code)(Object, int) = nullptr;
  ssize_t (*length_of)(Object) = nullptr;
  char32_t (*character_of)(Object, ssize_t) = nullptr;
} python;

template <typename Symbol>
bool look_up(Symbol& symbol, const char* name) {
  symbol = reinterpret_cast<Symbol>(dlsym(RTLD_DEFAULT, name));
  return symbol != nullptr;
}

Object member(Object object, int offset) {
  Object value = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::memcpy(&value, reinterpret_cast<const char*>(object) + offset, sizeof value);
  return value;
}

void visit_frames(const auto& visit) {
  constexpr int kDeepest = 100;
  constexpr int kType = 8;  // in PyObject
  // When it shuts down, it frees the frames of daemon threads.
  if (python.layout == nullptr || python.is_running() == 0) return;
  const Layout& at = *python.layout;
  Object frame = python.this_thread();
  if (frame != 0) frame = member(frame, at.frame_in_thread);
  if (frame != 0 && at.frame_in_cframe != kAbsent) frame = member(frame, at.frame_in_cframe);
  for (int depth = 0; frame != 0 && depth < kDeepest; frame = member(frame, at.previous), ++depth) {
    const Object code = member(frame, at.code) & ~Object{1};  // 3.14 keeps a tag there
    if (code != 0 && member(code, kType) == reinterpret_cast<Object>(python.code_type)) {
      visit(frame, code, member(frame, at.instruction));
    }
  }
}

// Python's own conversion allocates.
std::string utf8_of(Object text) {
  constexpr std::array kFirstBytes = {0x00U, 0xC0U, 0xE0U, 0xF0U};
  std::string bytes;
  for (ssize_t i = 0; i < python.length_of(text); ++i) {
    const char32_t c = python.character_of(text, i);
    int more = 0;
    for (const char32_t limit : {0x80, 0x800, 0x10000}) more += c >= limit ? 1 : 0;
    bytes += static_cast<char>(kFirstBytes.at(more) | c >> 6 * more);
    while (more-- > 0) bytes += static_cast<char>(0x80 | (c >> 6 * more & 0x3F));
  }
  return bytes;
}

}  // namespace

void find_python() {
  const bool has_all = look_up(python.version, "Py_GetVersion") &&
                       look_up(python.code_type, "PyCode_Type") &&
                       look_up(python.is_running, "Py_IsInitialized") &&
                       look_up(python.this_thread, "PyGILState_GetThisThreadState") &&
                       look_up(python.line_of_frame, "PyFrame_GetLineNumber") &&
                       look_up(python.line_in_code, "PyCode_Addr2Line") &&
                       look_up(python.length_of, "PyUnicode_GetLength") &&
                       look_up(python.character_of, "PyUnicode_ReadChar");
  if (!has_all || sizeof(void*) != 8) return;
  const std::string_view version = python.version();
  if (version.find("free-threading") != std::string_view::npos) return;  // its structs differ
  for (const Layout& layout : kLayouts) {
    if (version.starts_with(layout.version)) python.layout = &layout;
  }
}

std::size_t hash_of_python_frames() {
  std::size_t hash = 0;
  visit_frames([&](Object /*frame*/, Object code, Object instruction) {
    hash = hash_with(hash, {static_cast<int>(code), static_cast<int>(instruction)});
  });
  return hash;
}

std::vector<SourceLine> python_frames() {
  std::vector<SourceLine> lines;
  visit_frames([&](Object frame, Object code, Object instruction) {
    const Layout& at = *python.layout;
    const int line =
        at.bytecode == kAbsent
            ? python.line_of_frame(frame)
            : python.line_in_code(code, static_cast<int>(instruction - code - at.bytecode));
    lines.push_back({utf8_of(member(code, at.filename)), line});
  });
  return lines;
}

}  // namespace warpgauge::profile
