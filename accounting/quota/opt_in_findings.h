#pragma once

#include "accounting/quota/quota_ledger.h"

namespace nodeledger {

// An invalid-opt-in finding for each object that asks for enforcement in a way that has no effect.
// `ledger` has the entries that were computed from `inputs`.
Findings CheckOptIns(const QuotaInputs& inputs, const QuotaLedger& ledger);

}  // namespace nodeledger
