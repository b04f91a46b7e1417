#pragma once

#include "accounting/ledger.h"
#include "reporters/text/table.h"

namespace nodeledger {

// This node's pods; those of every namespace if `ns` is empty.
std::string TabulatePods(const Ledger& ledger, const std::string& ns, const TextStyle& style);

}  // namespace nodeledger
