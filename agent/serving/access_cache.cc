#include "agent/serving/access_cache.h"

namespace nodeledger {
namespace {

// The first two match the kubelet's defaults for caching webhook authorization.
constexpr Duration kAllowedFor = std::chrono::minutes(5);
constexpr Duration kRefusedFor = std::chrono::seconds(30);
constexpr Duration kAllowedThroughOutage = std::chrono::hours(1);

}  // namespace

std::optional<kube::Access> AccessCache::Find(const std::string& digest, Instant now) const {
  const auto entry = entries_.find(digest);
  return entry != entries_.end() && now < entry->second.review_at ? std::optional(entry->second.access) : std::nullopt;
}

bool AccessCache::WasAllowed(const std::string& digest, Instant now) const {
  const auto entry = entries_.find(digest);
  return entry != entries_.end() && entry->second.access == kube::Access::kAllowed && now < entry->second.forget_at;
}

std::optional<kube::Access> AccessCache::Note(const std::string& digest, std::optional<kube::Access> verdict,
                                              Instant now) {
  std::erase_if(entries_, [now](const auto& entry) { return now >= entry.second.forget_at; });
  if (verdict == kube::Access::kAllowed) {
    entries_[digest] = {*verdict, now + kAllowedFor, now + kAllowedThroughOutage};
  } else if (verdict) {
    entries_[digest] = {*verdict, now + kRefusedFor, now + kRefusedFor};
  } else if (WasAllowed(digest, now)) {
    Entry& entry = entries_.at(digest);
    entry.review_at = std::min(now + kRefusedFor, entry.forget_at);
    return entry.access;
  }
  return verdict;
}

}  // namespace nodeledger
