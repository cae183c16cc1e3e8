#include "warpgauge/experiment.hpp"

#include <algorithm>
#include <set>

namespace warpgauge {

Point Point::with(const std::string& axis, const std::string& value) const {
  Point extended = *this;
  extended.values_.emplace_back(axis, value);
  return extended;
}

const std::string& Point::text(std::string_view axis) const {
  for (const auto& [name, value] : values_) {
    if (name == axis) return value;
  }
  throw std::invalid_argument("the experiment has no axis called " + std::string(axis));
}

int Point::number(std::string_view axis) const { return std::stoi(text(axis)); }

bool Point::is(std::string_view axis, std::string_view value) const { return text(axis) == value; }

std::string Point::path() const {
  std::string path;
  for (const auto& [name, value] : values_) path.append("/").append(name).append(":").append(value);
  return path;
}

Experiment::Experiment(std::string family, std::string purpose)
    : family_(std::move(family)), purpose_(std::move(purpose)) {}

Experiment& Experiment::axis(const std::string& name, std::initializer_list<const char*> values) {
  return extend(name, {values.begin(), values.end()});
}

Experiment& Experiment::axis(const std::string& name, std::initializer_list<int> values) {
  return axis(name, std::vector<int>(values));
}

Experiment& Experiment::axis(const std::string& name, const std::vector<int>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const int value : values) texts.push_back(std::to_string(value));
  return extend(name, texts);
}

Experiment& Experiment::extend(const std::string& name, const std::vector<std::string>& values) {
  std::vector<Point> product;
  for (const Point& point : points_) {
    for (const std::string& value : values) product.push_back(point.with(name, value));
  }
  points_ = std::move(product);
  return *this;
}

Experiment& Experiment::where(const Predicate& keep) {
  std::erase_if(points_, std::not_fn(keep));
  return *this;
}

Experiment& Experiment::quick(Predicate include) {
  quick_ = std::move(include);
  return *this;
}

Experiment& Experiment::revision(int number) {
  revision_ = number;
  return *this;
}

Experiment& Experiment::define(Definition definition) {
  definition_ = std::move(definition);
  return *this;
}

std::vector<Entry> Experiment::entries() const {
  std::vector<Entry> entries;
  entries.reserve(points_.size());
  for (const Point& point : points_) {
    entries.push_back({family_ + point.path(), purpose_, revision_, quick_(point),
                       std::bind_front(definition_, point)});
  }
  return entries;
}

Suite make_suite(const std::vector<Experiment>& experiments, CodeCatalogue code) {
  Suite suite{.code = code};
  std::set<std::string> names;
  for (const Experiment& experiment : experiments) {
    for (Entry& entry : experiment.entries()) {
      if (!names.insert(entry.name).second) {
        throw std::invalid_argument("two cases are called " + entry.name);
      }
      suite.entries.push_back(std::move(entry));
    }
  }
  return suite;
}

}  // namespace warpgauge
