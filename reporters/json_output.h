#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "accounting/id_set.h"
#include "accounting/quantity.h"

namespace nodeledger {

// A JSON value being built. Members keep the order in which they were set. Our own types convert the same way in every
// output: a quantity or id set is a string, and whatever is unknown or unlimited is null.
class JsonOutput {
 public:
  JsonOutput() = default;  // null
  JsonOutput(std::string_view text);
  JsonOutput(const char* text) : JsonOutput(std::string_view(text)) {}
  JsonOutput(const std::string& text) : JsonOutput(std::string_view(text)) {}
  JsonOutput(bool value) : text_(value ? "true" : "false") {}
  JsonOutput(double value);
  template <std::integral Integer>
  JsonOutput(Integer value) : text_(std::to_string(static_cast<std::int64_t>(value))) {}
  JsonOutput(Quantity amount) : JsonOutput(amount.ToString()) {}
  JsonOutput(const Limit& limit) : JsonOutput(limit.amount()) {}
  JsonOutput(const IdSet& ids) : JsonOutput(ids.ToString()) {}
  template <typename T>
  JsonOutput(const std::optional<T>& value) : JsonOutput(value ? JsonOutput(*value) : JsonOutput()) {}

  static JsonOutput Object() { return Spelled("{}"); }
  static JsonOutput Array() { return Spelled("[]"); }
  // `text` must be JSON. Nothing can be added to the result.
  static JsonOutput Parse(std::string_view text);

  // Null for empty text.
  static JsonOutput TextOrNull(const std::string& text) { return text.empty() ? JsonOutput() : JsonOutput(text); }

  // Set is for objects, and Append for arrays.
  JsonOutput& Set(std::string_view key, JsonOutput value) &;
  JsonOutput Set(std::string_view key, JsonOutput value) && { return std::move(Set(key, std::move(value))); }
  template <typename T>
  JsonOutput SetIfKnown(std::string_view key, const std::optional<T>& value) && {
    return std::move(value ? Set(key, *value) : *this);
  }
  void Append(const JsonOutput& item);

  // All are plain ASCII, and so safe on a terminal. Bytes that are not UTF-8 become U+FFFD.
  [[nodiscard]] std::string Compact() const;
  [[nodiscard]] std::string Indented() const;
  [[nodiscard]] std::string Yaml() const;

 private:
  using Member = std::pair<std::string, std::string>;  // a name, and its value as JSON

  static JsonOutput Spelled(std::string json) {
    JsonOutput value;
    value.text_ = std::move(json);
    return value;
  }
  void AppendTo(std::string& out) const;

  // Finished parts are kept as text: a tree would cost an allocation for each value, in every write.
  std::string text_ = "null";  // unless there are members
  std::vector<Member> members_;
};

template <typename Items, typename Convert>
JsonOutput ArrayOf(const Items& items, const Convert& convert) {
  JsonOutput array = JsonOutput::Array();
  for (const auto& item : items) array.Append(convert(item));
  return array;
}

template <typename Items>
JsonOutput ArrayOf(const Items& items) {
  return ArrayOf(items, [](const auto& item) { return JsonOutput(item); });
}

// For pairs of a name, or an integer, and a value.
template <typename Members, typename Convert>
JsonOutput ObjectOf(const Members& members, const Convert& convert) {
  JsonOutput object = JsonOutput::Object();
  for (const auto& [key, value] : members) {
    if constexpr (std::integral<std::remove_cvref_t<decltype(key)>>) {
      object.Set(std::to_string(key), convert(value));
    } else {
      object.Set(key, convert(value));
    }
  }
  return object;
}

template <typename Members>
JsonOutput ObjectOf(const Members& members) {
  return ObjectOf(members, [](const auto& value) { return JsonOutput(value); });
}

}  // namespace nodeledger
