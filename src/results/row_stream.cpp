#include "results/row_stream.hpp"

#include <cmath>
#include <set>
#include <vector>

#include "results/case_scan.hpp"
#include "results/json_scanner.hpp"

namespace warpgauge {
namespace {

void read_member(JsonScanner& scanner, RowMember& member) {
  using Word = JsonScanner::Word;
  const char first = scanner.peek();
  if (first == '"') {
    member.kind = RowMember::Kind::text;
    member.text = scanner.string();
  } else if (first == '{' || first == '[') {
    member.kind = RowMember::Kind::other;
    scanner.skip();
  } else {
    const Word word = scanner.word();
    member.kind =
        word.kind == Word::Kind::boolean ? RowMember::Kind::boolean : RowMember::Kind::number;
    member.number = word.kind == Word::Kind::null ? NAN : word.value;
  }
}

void read_rows(JsonScanner& scanner, const std::function<void(RowMembers)>& on_row) {
  std::vector<RowMember> members;  // never shrinks, so that its strings keep their memory
  scanner.array([&] {
    std::size_t count = 0;
    if (scanner.peek() == '{') {
      scanner.object([&](std::string_view key) {
        if (count == members.size()) members.emplace_back();
        members[count].key = key;
        read_member(scanner, members[count++]);
      });
    } else {
      scanner.skip();
    }
    on_row({members.data(), count});
  });
}

void read_own(JsonScanner& scanner, FileHead& head) {
  auto own = nlohmann::json::object();
  scanner.object([&](std::string_view key) {
    const std::string name(key);
    // Another version's cases may have another shape.
    const bool is_known = own.contains("format_version") && own["format_version"] == kFormatVersion;
    if (name == "cases" && is_known && scanner.peek() == '{') {
      head.own_cases = scan_cases(scanner);
      own[name] = nlohmann::json::object();
    } else {
      own.emplace(name, scanner.value());
    }
  });
  head.own = std::move(own);
}

}  // namespace

FileHead stream_rows(const std::filesystem::path& path,
                     const std::function<void(RowMembers row)>& on_row) {
  JsonScanner scanner(path);
  FileHead head;
  std::set<std::string, std::less<>> unread = {"context", "warpgauge", "benchmarks"};
  const auto read_part = [&](std::string_view key) {
    const std::string part(key);
    const bool wanted = unread.erase(part) > 0;
    if (wanted && part == "warpgauge" && scanner.peek() == '{') {
      read_own(scanner, head);
    } else if (wanted && part != "benchmarks") {
      (part == "context" ? head.context : head.own) = scanner.value();
    } else if (wanted && scanner.peek() == '[') {
      head.has_rows_array = true;
      read_rows(scanner, on_row);
    } else {
      scanner.skip();
    }
  };
  const char first = scanner.peek();
  if (first == '\0') {
    scanner.expect_end();
    throw std::runtime_error("it is empty, as when a filter matches no benchmark");
  }
  try {
    if (first == '{') {
      scanner.object(read_part);
    } else {
      scanner.skip();
    }
    scanner.expect_end();
  } catch (const JsonScanner::CutOff&) {
    head.cut_off = true;
  }
  return head;
}

}  // namespace warpgauge
