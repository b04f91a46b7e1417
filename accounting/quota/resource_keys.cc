#include "accounting/quota/resource_keys.h"

#include <algorithm>

namespace nodeledger {
namespace {

// The first key gives the source.
std::optional<Ceiling> SumOverShares(const QuotaEntry& quota, const char* resource) {
  std::optional<Ceiling> sum;
  for (const auto& [key, figures] : quota.resources) {
    if (quota.system->ResourceSharedBy(key) != resource) continue;
    if (!figures.ceiling) return std::nullopt;
    if (!sum) sum = Ceiling{{}, figures.ceiling_source};
    AddUnlessOutOfRange(sum->amount, *figures.ceiling);
  }
  return sum;
}

}  // namespace

std::string_view ResourceOfKey(const QuotaEntry& quota, std::string_view key) {
  if (const std::string_view shared = quota.system->ResourceSharedBy(key); !shared.empty()) return shared;
  for (const std::string_view prefix : {"requests.", "limits."}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

std::optional<Ceiling> CeilingOf(const QuotaEntry& quota, const char* resource) {
  const auto find = [&](const char* prefix) -> std::optional<Ceiling> {
    const auto key = quota.resources.find(std::string(prefix) + resource);
    if (key == quota.resources.end() || !key->second.ceiling) return std::nullopt;
    return Ceiling{*key->second.ceiling, key->second.ceiling_source};
  };
  if (const std::optional<Ceiling> limits = find("limits.")) return limits;
  const std::optional<Ceiling> requests = find("requests.");
  const std::optional<Ceiling> plain = find("");
  if (!requests && !plain) return SumOverShares(quota, resource);
  return !requests || (plain && plain->amount < requests->amount) ? plain : requests;
}

Quantity GuaranteeOf(const Quota& quota, const char* resource) {
  return std::max(quota.guarantee.OrZero(resource), quota.guarantee.OrZero(std::string("requests.") + resource));
}

}  // namespace nodeledger
