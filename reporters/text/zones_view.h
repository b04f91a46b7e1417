#pragma once

#include "accounting/ledger.h"
#include "reporters/text/table.h"
#include "reporters/topology/object.h"

namespace nodeledger {

// Each zone: its CPUs by core, who has which, and a bar for each resource.
std::string DrawZones(const Ledger& ledger, const TextStyle& style);

// The bars alone, which is all that a published object has.
std::string DrawPublishedZones(const TopologyObject& topology, const TextStyle& style);

}  // namespace nodeledger
