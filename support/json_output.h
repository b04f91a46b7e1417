#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/json.h"

namespace nodeledger {

template <typename T>
concept HasToString = requires(const T& value) {
  value.ToString();
};

// A JSON value being built. All JSON that nodeledger writes goes through this class. Members keep the order in which
// they were set. A type with ToString(), such as a Quantity, becomes a string. An empty optional becomes null.
class JsonOutput {
 public:
  JsonOutput();  // null
  JsonOutput(std::string_view text);
  JsonOutput(const char* text) : JsonOutput(std::string_view(text)) {}
  JsonOutput(const std::string& text) : JsonOutput(std::string_view(text)) {}
  JsonOutput(bool value);
  JsonOutput(double value);
  JsonOutput(std::int64_t value);
  JsonOutput(std::uint64_t value);
  template <std::integral Integer>
  JsonOutput(Integer value) : JsonOutput(static_cast<std::int64_t>(value)) {}
  template <HasToString T>
  JsonOutput(const T& value) : JsonOutput(value.ToString()) {}
  template <typename T>
  JsonOutput(const std::optional<T>& value) : JsonOutput(value ? JsonOutput(*value) : JsonOutput()) {}

  JsonOutput(JsonOutput&& other) noexcept;
  JsonOutput& operator=(JsonOutput&& other) noexcept;
  ~JsonOutput();

  static JsonOutput Object();
  static JsonOutput Array();
  // A copy of a parsed value. A number that has too many digits for a double becomes a string, so that it stays exact.
  static JsonOutput CopyOf(JsonView value);
  // Null for empty text.
  static JsonOutput TextOrNull(const std::string& text) { return text.empty() ? JsonOutput() : JsonOutput(text); }

  // For objects. Set replaces a member of the same name. Add skips that search, so it is faster for large objects.
  JsonOutput& Set(std::string_view key, JsonOutput value) &;
  JsonOutput Set(std::string_view key, JsonOutput value) && { return std::move(Set(key, std::move(value))); }
  template <typename T>
  JsonOutput SetIfKnown(std::string_view key, const std::optional<T>& value) && {
    return std::move(value ? Set(key, *value) : *this);
  }
  void Add(std::string_view key, JsonOutput value);
  // Applies a JSON merge patch (RFC 7386).
  JsonOutput& Merge(const JsonOutput& patch);

  // For arrays.
  void Append(JsonOutput item);

  // Both return plain ASCII, which is safe on a terminal. Bytes that are not UTF-8 become U+FFFD.
  [[nodiscard]] std::string Compact() const;
  [[nodiscard]] std::string Indented() const;

  // For the YAML writer.
  [[nodiscard]] const nlohmann::ordered_json& tree() const { return *tree_; }

 private:
  // Behind a pointer, because the library's full header doubles the time to compile each file that includes it.
  std::unique_ptr<nlohmann::ordered_json> tree_;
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

// Builds an object from (key, value) pairs. Keys are strings or integers, and must be unique.
template <typename Members, typename Convert>
JsonOutput ObjectOf(const Members& members, const Convert& convert) {
  JsonOutput object = JsonOutput::Object();
  for (const auto& [key, value] : members) {
    if constexpr (std::integral<std::remove_cvref_t<decltype(key)>>) {
      object.Add(std::to_string(key), convert(value));
    } else {
      object.Add(key, convert(value));
    }
  }
  return object;
}

template <typename Members>
JsonOutput ObjectOf(const Members& members) {
  return ObjectOf(members, [](const auto& value) { return JsonOutput(value); });
}

}  // namespace nodeledger
