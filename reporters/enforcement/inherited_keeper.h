#pragma once

#include <functional>

#include "accounting/enforcement/inherited.h"
#include "kube/api.h"
#include "reporters/publishing/write_status.h"

namespace nodeledger {

// Makes our own labelled ResourceQuotas equal to `wanted`, which is by namespace, and deletes any others of ours. It
// touches nobody else's, even under our name.
void KeepInherited(kube::Writer& api, const QuotaInputs& stored, const std::vector<InheritedQuota>& wanted,
                   const std::function<bool()>& has_time, WriteStatus& status);

}  // namespace nodeledger
