// Tables in each output format. Every cell stays text: no escape sequence, markup or formula.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpgauge::report {

enum class Format { text, markdown, csv, json };

struct Column {
  std::string heading;
  bool numeric = false;
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;

  void drop_empty_columns();
};

// As JSON, a table is {"cases": [{heading: cell}]}.
std::string render(const Table& table, Format format);

// With control characters spelt out, as in "\x1b".
std::string printable(std::string_view text);
std::string markdown_text(std::string_view text);

}  // namespace warpgauge::report
