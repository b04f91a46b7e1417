#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "accounting/quota/tally.h"

namespace nodeledger {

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

}  // namespace nodeledger
