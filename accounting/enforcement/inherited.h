#pragma once

#include "accounting/signals/cluster_ledger.h"

namespace nodeledger {

struct InheritedQuota {
  std::string ns;
  ResourceList hard;
};

// The inherited bounds of each quota that has opted in to them, by namespace. See QuotaSystem::InheritedBounds.
std::vector<InheritedQuota> ComputeInherited(const ClusterLedger& ledger);

// What these quotas would bound, and the workloads whose pods they would refuse for not setting a request or limit.
Findings PreviewInherited(const ClusterLedger& ledger, const std::vector<InheritedQuota>& quotas);

}  // namespace nodeledger
