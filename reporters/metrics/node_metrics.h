#pragma once

#include "accounting/ledger.h"
#include "reporters/metrics/exposition.h"

namespace nodeledger {

// The finest level that gets its own time series.
enum class MetricsDetail { kNode, kPod, kContainer };

// Every series comes from this Ledger alone, so a pod's series disappear when the pod ends.
void AddNodeMetrics(const Ledger& ledger, MetricsDetail detail, Exposition& out);

}  // namespace nodeledger
