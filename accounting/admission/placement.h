#pragma once

#include "accounting/admission/fit.h"

namespace nodeledger {

// What the kubelet's topology and resource managers would make of the pod.
Fit Place(const Ledger& ledger, const Pod& pod, const Audience& audience);

}  // namespace nodeledger
