#pragma once

#include "accounting/admission/fit.h"

namespace nodeledger {

// What the kubelet's topology and resource managers would make of the pod.
Fit Place(const Ledger& ledger, const Pod& pod);

// "; held by a (2), b (1)" for the largest few; empty if nobody has any.
std::string ListHolders(std::vector<std::pair<Quantity, std::string>> holders);

}  // namespace nodeledger
