#pragma once

#include "accounting/kubelet/admission/fit.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger {

// Such as "CPU 2-3 in zone 0, 200Mi of memory in zone 0". The CPUs' zone is left out if the topology is unknown.
std::string DescribeAllocation(const Allocation& allocation, const Ledger& ledger);

std::string RenderFit(const std::string& subject, const Fit& fit, const Ledger& ledger, const TextStyle& style);
JsonOutput FitJson(const std::string& subject, const Fit& fit, const Ledger& ledger);

// Explains in one paragraph why the kubelet rejected a pod, as far as the node's current state shows.
// The text is for readers in the pod's namespace, so it names no pod of another namespace.
std::string DescribeRefusal(const Ledger& ledger, const Pod& pod);

}  // namespace nodeledger
