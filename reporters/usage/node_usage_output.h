#pragma once

#include "reporters/node_output.h"
#include "reporters/withdrawal.h"

namespace nodeledger {

// Reports this node's measured use in its NodeUsage. It writes only after a new measurement, so a node that has
// stopped measuring falls silent.
std::unique_ptr<NodeOutput> MakeNodeUsageOutput(const OutputContext& context);

void WithdrawNodeUsages(Withdrawer& withdrawer);

}  // namespace nodeledger
