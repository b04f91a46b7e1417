#pragma once

#include "accounting/ledger.h"
#include "reporters/metrics/exposition.h"

namespace nodeledger {

// The smallest thing that has series of its own.
enum class MetricsDetail { kNode, kPod, kContainer };

// Every series comes from this Ledger alone, so a pod's go when it ends.
void AddNodeMetrics(const Ledger& ledger, MetricsDetail detail, Exposition& out);

}  // namespace nodeledger
