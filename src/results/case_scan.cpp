#include "results/case_scan.hpp"

#include <map>

#include "results/decode.hpp"

namespace warpgauge {
namespace {

// As against bad JSON, whose message needs no keys before it.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename Value>
void scan(JsonScanner& scanner, Value& value);

template <typename Record>
void scan_member(JsonScanner& scanner, std::string_view key, Record& record) {
  bool taken = false;
  schema::fields(record, [&](std::string_view name, auto& member) {
    if (taken || name != key) return;
    taken = true;
    try {
      scan(scanner, member);
    } catch (const BadValue& error) {
      throw BadValue(fmt::format("\"{}\": {}", name, error.what()));
    }
  });
  if (!taken) scanner.skip();
}

template <typename Value>
void scan(JsonScanner& scanner, Value& value) {
  const char first = scanner.peek();
  if constexpr (schema::kIsOptional<Value>) {
    if (first == '{' || first == '"') return scan(scanner, value.emplace());
  } else if constexpr (schema::HasFields<Value>) {
    if (first == '{') {
      return scanner.object([&](std::string_view key) { scan_member(scanner, key, value); });
    }
  } else if constexpr (std::is_same_v<Value, std::string>) {
    if (first == '"') {
      value = scanner.string();
      return;
    }
  }
  const nlohmann::json json = scanner.value();
  try {
    schema::decode(json, value);
  } catch (const std::exception& error) {
    throw BadValue(error.what());
  }
}

}  // namespace

std::vector<CaseRecord> scan_cases(JsonScanner& scanner) {
  std::vector<CaseRecord> records;
  std::map<std::pair<double, std::string>, std::size_t> in_order;
  scanner.object([&](std::string_view name) {
    CaseRecord& record = records.emplace_back();
    record.name = name;
    double index = 0;
    if (scanner.peek() == '{') {
      scanner.object([&](std::string_view key) {
        if (key == "index") return scan(scanner, index);
        scan_member(scanner, key, record);
      });
    } else {
      scan(scanner, record);  // which refuses it
    }
    in_order.emplace(std::pair(index, record.name), records.size() - 1);
  });
  std::vector<CaseRecord> sorted;
  sorted.reserve(in_order.size());
  for (const auto& [order, place] : in_order) sorted.push_back(std::move(records[place]));
  return sorted;
}

}  // namespace warpgauge
