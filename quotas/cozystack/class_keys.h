#pragma once

#include <string_view>

namespace nodeledger {

// Cozystack's bound on all GPU classes together. Each class has the key "<class>." followed by this.
inline constexpr std::string_view kAllClassesKey = "gpuclass.cozystack.io/devices";

// Empty unless `key` is that of a single class.
inline std::string_view ClassOfKey(std::string_view key) {
  const std::size_t dot = key.find('.');
  return dot != std::string_view::npos && key.substr(dot + 1) == kAllClassesKey ? key.substr(0, dot) : "";
}

inline bool IsClassKey(std::string_view key) { return key == kAllClassesKey || !ClassOfKey(key).empty(); }

}  // namespace nodeledger
