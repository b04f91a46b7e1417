#pragma once

#include "accounting/totals/counters.h"
#include "reporters/metrics/exposition.h"

namespace nodeledger {

// The arguments after `counters` are those of IsShownAsZero.
void AddTotalMetrics(const Counters& counters, std::uint64_t earlier_scrapes, Instant now, Duration longest_zero,
                     Exposition& out);

}  // namespace nodeledger
