#pragma once

#include "accounting/enforcement/inherited.h"
#include "reporters/writing/write_queue.h"

namespace nodeledger {

// Offers the writes that create or update the ResourceQuota in each namespace of `wanted`, and that delete the other
// ResourceQuotas that we made. A ResourceQuota without our managed-by label is never touched, even if it has the name
// that we use; the result names such a one.
Status KeepInherited(WriteQueue& queue, const QuotaInputs& stored, const std::vector<InheritedQuota>& wanted,
                     WriteStatus& status);

}  // namespace nodeledger
