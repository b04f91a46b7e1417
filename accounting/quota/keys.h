#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "accounting/pod.h"

namespace nodeledger {

// What the pods bound directly to one quota add up to.
struct Tally {
  Resources cost;
  std::size_t charged_pods = 0;
  std::size_t stored_pods = 0;
  bool known = true;  // false if the pods could not be listed, or their sum is out of range
};

// What a key of a ResourceQuota counts.
struct KeyMeaning {
  enum class Counts : std::uint8_t { kRequests, kLimits, kChargedPods, kStoredPods, kOtherObjects };

  Counts counts;
  std::string_view resource;  // a part of the key
  bool inert = false;         // the API server accepts it but never enforces it
};

KeyMeaning MeaningOf(std::string_view key);

// A count of objects that the API server knows by a plain name, such as services.
bool IsObjectCount(std::string_view key);

// The API server accepts it in a ResourceQuota.
bool IsValidKey(std::string_view key);

// Empty for a key that pods do not determine.
std::optional<Quantity> Count(const Tally& tally, const KeyMeaning& key);

// Cozystack's bound on all GPU classes together. Each class has the key "<class>." followed by this.
inline constexpr std::string_view kAllClassesKey = "gpuclass.cozystack.io/devices";

// Empty unless `key` is that of a single class.
std::string_view ClassOfKey(std::string_view key);

inline bool IsClassKey(std::string_view key) { return key == kAllClassesKey || !ClassOfKey(key).empty(); }

}  // namespace nodeledger
