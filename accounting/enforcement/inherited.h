#pragma once

#include "accounting/signals/cluster_ledger.h"

namespace nodeledger {

struct InheritedQuota {
  std::string ns;
  ResourceList hard;
};

// For each tenant under a Namespace that asks for it: the ResourceQuota under which the API server admits just what is
// `available` to the tenant. Each bound is what its own namespace uses, plus that. By namespace.
std::vector<InheritedQuota> ComputeInherited(const ClusterLedger& ledger);

// What these quotas would bound, and the workloads whose pods they would refuse for not setting a request or limit.
Findings PreviewInherited(const ClusterLedger& ledger, const std::vector<InheritedQuota>& quotas);

}  // namespace nodeledger
