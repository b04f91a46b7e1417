#pragma once

// What the keys of a quota say about one resource. Several keys can bear on it, such as cpu and requests.cpu.

#include "accounting/quota/quota_ledger.h"

namespace nodeledger {

// The resource that a quota's key bounds, such as "cpu" for "requests.cpu".
std::string_view ResourceOfKey(const QuotaEntry& quota, std::string_view key);

struct Ceiling {
  Quantity amount;
  const Quota* source = nullptr;
};

// The quota's run-time ceiling for CPU or memory (see docs/signals.md). Empty if there is none.
std::optional<Ceiling> CeilingOf(const QuotaEntry& quota, const char* resource);

// What the quota is guaranteed of CPU or memory. Zero if it declares no guarantee.
Quantity GuaranteeOf(const Quota& quota, const char* resource);

}  // namespace nodeledger
