#pragma once

#include "accounting/ledger.h"
#include "reporters/text/table.h"

namespace nodeledger {

// A table of this node's pods in namespace `ns`, or in all namespaces if `ns` is empty.
std::string TabulatePods(const Ledger& ledger, const std::string& ns, const TextStyle& style);

}  // namespace nodeledger
