#include "report/table.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace warpgauge::report {
namespace {

using Cells = std::vector<std::string>;

// The headings, then the rows, each cell escaped.
template <typename Escape>
std::vector<Cells> escaped_lines(const Table& table, Escape escape) {
  std::vector<Cells> lines(1);
  for (const Column& column : table.columns) lines[0].push_back(escape(column.heading));
  for (const Cells& row : table.rows) {
    std::ranges::transform(row, std::back_inserter(lines.emplace_back()), escape);
  }
  return lines;
}

std::string as_text(const Table& table) {
  // One overlong cell must not pad every other row to its width.
  constexpr std::size_t kWidest = 80;
  const std::vector<Cells> lines = escaped_lines(table, printable);
  std::vector<std::size_t> widths(table.columns.size());
  for (const Cells& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(cells[i].size(), kWidest));
    }
  }
  std::string text;
  for (const Cells& cells : lines) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      line += table.columns[i].numeric ? fmt::format("{:>{}}  ", cells[i], widths[i])
                                       : fmt::format("{:<{}}  ", cells[i], widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string as_markdown(const Table& table) {
  std::vector<Cells> lines = escaped_lines(table, markdown_text);
  Cells rule;
  for (const Column& column : table.columns) rule.emplace_back(column.numeric ? "--:" : "---");
  lines.insert(lines.begin() + 1, rule);
  std::string text;
  for (const Cells& cells : lines) text += fmt::format("| {} |\n", fmt::join(cells, " | "));
  return text;
}

std::string csv_field(std::string_view cell) {
  std::string text = printable(cell);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string as_csv(const Table& table) {
  std::string text;
  for (const Cells& cells : escaped_lines(table, csv_field)) {
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string as_json(const Table& table) {
  using Json = nlohmann::ordered_json;
  Json cases = Json::array();
  for (const Cells& row : table.rows) {
    Json& object = cases.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) object[table.columns[i].heading] = row[i];
  }
  return Json{{"cases", std::move(cases)}}.dump(2, ' ', true, Json::error_handler_t::replace) +
         '\n';
}

}  // namespace

void Table::drop_empty_columns() {
  for (auto i = std::ssize(columns); i-- > 0;) {
    if (std::ranges::any_of(rows, [i](const Cells& row) { return !row[i].empty(); })) continue;
    columns.erase(columns.begin() + i);
    for (Cells& row : rows) row.erase(row.begin() + i);
  }
}

std::string render(const Table& table, Format format) {
  if (format == Format::markdown) return as_markdown(table);
  if (format == Format::csv) return as_csv(table);
  return format == Format::json ? as_json(table) : as_text(table);
}

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte < 0x20 || byte == 0x7F) {
      safe += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // a C1 control, in UTF-8
      safe += fmt::format("\\x{:02x}", next);
      ++i;
    } else {
      safe += text[i];
    }
  }
  return safe;
}

std::string markdown_text(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&~#!$@";
  const std::string plain = printable(text);
  std::string safe;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const std::string_view rest = std::string_view(plain).substr(i);
    const bool starts_link = rest.starts_with("://") || (rest[0] == '.' && safe.ends_with("www"));
    if (starts_link || kMarkup.find(rest[0]) != std::string_view::npos) safe += '\\';
    safe += rest[0];
  }
  return safe;
}

}  // namespace warpgauge::report
