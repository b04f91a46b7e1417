#pragma once

// The parts that the dump and the usage objects share.

#include "accounting/enforcement/state.h"
#include "accounting/quota/quota_ledger.h"
#include "support/json_output.h"

namespace nodeledger {

JsonOutput UseJson(const Use& use);
// Null without a cap.
JsonOutput CapJson(const PodEnforcement& state);
JsonOutput QuotaResourcesJson(const QuotaEntry& quota);

}  // namespace nodeledger
