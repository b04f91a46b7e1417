#pragma once

#include "accounting/ledger.h"
#include "reporters/text/table.h"
#include "reporters/topology/object.h"

namespace nodeledger {

// Draws each zone: its CPUs grouped by core, who holds each CPU, and a bar for each resource.
std::string DrawZones(const Ledger& ledger, const TextStyle& style);

// Draws only the bars, because a NodeResourceTopology does not say who holds which CPU.
std::string DrawPublishedZones(const TopologyObject& topology, const TextStyle& style);

}  // namespace nodeledger
