// A part of a result as JSON, under the keys that the result file has for it.
#pragma once

#include <nlohmann/json.hpp>

#include "results/schema.hpp"

namespace warpgauge {

template <typename Value>
nlohmann::ordered_json encode(const Value& value) {
  using OrderedJson = nlohmann::ordered_json;
  if constexpr (schema::HasFields<const Value>) {
    OrderedJson object = OrderedJson::object();
    schema::fields(value, [&](const char* key, const auto& member) {
      if (OrderedJson encoded = encode(member); !encoded.is_null())
        object[key] = std::move(encoded);
    });
    return object;
  } else if constexpr (schema::kIsOptional<Value>) {
    return value ? encode(*value) : OrderedJson();
  } else if constexpr (std::is_enum_v<Value>) {
    return std::string(to_string(value));
  } else {
    return value;
  }
}

}  // namespace warpgauge
