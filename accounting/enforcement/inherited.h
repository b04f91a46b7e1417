#pragma once

#include "accounting/signals/cluster_ledger.h"

namespace nodeledger {

struct InheritedQuota {
  std::string ns;
  ResourceList hard;
};

// The inherited bounds of each quota that has opted in to them, by namespace. See QuotaSystem::InheritedBounds.
std::vector<InheritedQuota> ComputeInherited(const ClusterLedger& ledger);

// Findings for a dry run: the bounds that `quotas` would set, and the workloads whose pods would be rejected for
// omitting a request or limit.
Findings PreviewInherited(const ClusterLedger& ledger, const std::vector<InheritedQuota>& quotas);

}  // namespace nodeledger
