#pragma once

// The parts that the dump and the usage objects share.

#include "accounting/quota/quota_ledger.h"
#include "reporters/json_output.h"

namespace nodeledger {

JsonOutput UseJson(const Use& use);
JsonOutput QuotaResourcesJson(const QuotaEntry& quota);

}  // namespace nodeledger
