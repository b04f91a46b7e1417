#pragma once

#include <functional>

#include "accounting/enforcement/inherited.h"
#include "kube/api.h"
#include "reporters/publishing/write_status.h"

namespace nodeledger {

// Creates or updates the ResourceQuota in each namespace of `wanted`, and deletes the other ResourceQuotas that we
// made. A ResourceQuota without our managed-by label is never touched, even if it has the name that we use.
void KeepInherited(kube::Writer& api, const QuotaInputs& stored, const std::vector<InheritedQuota>& wanted,
                   const std::function<bool()>& has_time, WriteStatus& status);

}  // namespace nodeledger
