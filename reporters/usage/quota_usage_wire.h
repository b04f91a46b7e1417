#pragma once

#include "accounting/signals/cluster_ledger.h"
#include "accounting/signals/quota_pacer.h"
#include "kube/api_client.h"

namespace nodeledger {

inline constexpr const char* kQuotaUsagesPath = "/apis/nodeledger.io/v1alpha1/quotausages";

inline std::string QuotaUsagesPathIn(const std::string& ns) {
  return "/apis/nodeledger.io/v1alpha1/namespaces/" + kube::UrlEncode(ns) + "/quotausages";
}

// What must outlast a leader, from a QuotaUsage as the API server has it.
struct StoredQuotaUsage {
  PodName name;
  Revision revision;
  std::string version;
  std::optional<WallTime> written;
  PublishedQuota published;

  bool operator==(const StoredQuotaUsage& other) const { return version == other.version; }
};

// Fields that someone has garbled count as missing.
StoredQuotaUsage DecodeQuotaUsage(JsonView object);

// For each quota, the name of its object: its own, or with its kind appended if another in the namespace has that too.
std::vector<std::string> QuotaUsageNames(const std::vector<QuotaEntry>& quotas);

std::string QuotaUsageJson(const std::string& name, const QuotaUsageContent& content);

// A JSON patch. It is refused with a conflict unless the object still has this version.
std::string QuotaUsagePatch(const std::string& version, const QuotaUsageContent& content);

}  // namespace nodeledger
