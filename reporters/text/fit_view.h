#pragma once

#include "accounting/kubelet/admission/fit.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger {

// Such as "CPU 2-3 in zone 0, 200Mi of memory in zone 0". The Ledger must know its topology.
std::string DescribeAllocation(const Allocation& allocation, const Ledger& ledger);

std::string RenderFit(const std::string& subject, const Fit& fit, const Ledger& ledger, const TextStyle& style);
JsonOutput FitJson(const std::string& subject, const Fit& fit, const Ledger& ledger);

// In one paragraph, why the kubelet has refused a pod, as far as the node's present state shows that.
// It is for the pod's own namespace, and names no pod of another.
std::string DescribeRefusal(const Ledger& ledger, const Pod& pod);

}  // namespace nodeledger
