#include "results/row_stream.hpp"

#include <istream>
#include <vector>

#include <fmt/core.h>

#include "results/strict_json.hpp"

namespace warpgauge {
namespace {

using Json = nlohmann::json;

// Builds the parts of the document that are wanted. Each row is handed on, and then dropped.
class RowParser : public Json::json_sax_t {
 public:
  explicit RowParser(const std::function<void(const Json&)>& on_row) : on_row_(on_row) {}

  bool null() override { return scalar(nullptr); }
  bool boolean(bool value) override { return scalar(value); }
  bool number_integer(number_integer_t value) override { return scalar(value); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(value); }
  bool number_float(double value, const std::string& /*text*/) override { return scalar(value); }
  bool string(std::string& value) override { return scalar(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view text = error.what();
    error_ = text.substr(text.find(' ') + 1);  // without the library's "[json.exception...]"
    return false;
  }

  [[nodiscard]] const std::string& error() const { return error_; }

  FileHead take_head() {
    if (!root_.is_object()) return {};
    // What was still open when the file ended is only a part.
    if (open_.size() > 1 && open_[1] && !open_[1]->is_array()) *open_[1] = nullptr;
    FileHead head;
    head.context = std::move(root_["context"]);
    head.own = std::move(root_["warpgauge"]);
    head.has_rows_array = root_["benchmarks"].is_array();
    return head;
  }

 private:
  // Where the value now lives; nowhere if it is not wanted.
  Json* place(Json value) {
    if (open_.empty()) return &(root_ = std::move(value));
    Json* parent = open_.back();
    if (parent == nullptr) return nullptr;
    const bool wanted = key_ == "context" || key_ == "warpgauge" || key_ == "benchmarks";
    if (open_.size() == 1 && !wanted) return nullptr;
    if (parent->is_array()) return &parent->emplace_back(std::move(value));
    const auto [member, is_first] = parent->emplace(key_, std::move(value));
    return is_first ? &*member : nullptr;
  }

  bool scalar(Json value) {
    place(std::move(value));
    return hand_on_row();
  }

  bool open(Json container) {
    if (open_.empty() && container.is_array()) {
      open_.push_back(nullptr);
      return true;
    }
    if (open_.size() == 1) in_rows_ = key_ == "benchmarks" && container.is_array();
    open_.push_back(place(std::move(container)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return hand_on_row();
  }

  bool hand_on_row() {
    if (open_.size() == 2 && in_rows_ && open_[1]) {
      on_row_(open_[1]->back());
      open_[1]->clear();
    }
    return true;
  }

  const std::function<void(const Json&)>& on_row_;
  Json root_;
  std::vector<Json*> open_;
  std::string key_;
  std::string error_;
  bool in_rows_ = false;
};

}  // namespace

FileHead stream_rows(const std::filesystem::path& path,
                     const std::function<void(const Json& row)>& on_row) {
  StrictJson source(path);
  std::istream stream(&source);
  RowParser parser(on_row);
  const bool parsed = Json::sax_parse(stream, &parser);
  if (source.blank()) {
    throw std::runtime_error("it is empty, as when a filter matches no benchmark");
  }
  if (!parsed && !source.cut_off()) {
    throw std::runtime_error(fmt::format("it is not valid JSON: {:.200}", parser.error()));
  }
  FileHead head = parser.take_head();
  head.cut_off = !parsed;
  return head;
}

}  // namespace warpgauge
