#pragma once

#include <string_view>

namespace nodeledger {

// Cozystack's key for all GPU classes together. The key of a single class is "<class>." followed by this.
inline constexpr std::string_view kAllClassesKey = "gpuclass.cozystack.io/devices";

// The GPU class that `key` names. Empty if `key` is not the key of a single class.
inline std::string_view ClassOfKey(std::string_view key) {
  const std::size_t dot = key.find('.');
  return dot != std::string_view::npos && key.substr(dot + 1) == kAllClassesKey ? key.substr(0, dot) : "";
}

inline bool IsClassKey(std::string_view key) { return key == kAllClassesKey || !ClassOfKey(key).empty(); }

}  // namespace nodeledger
