#pragma once

#include "reporters/node_output.h"
#include "reporters/withdrawal.h"

namespace nodeledger {

// Publishes this node's NodeResourceTopology or, with --shadow, compares with it.
std::unique_ptr<NodeOutput> MakeTopologyOutput(const OutputContext& context);

// An object that another exporter has taken over is left alone. One that we may not delete is emptied, which
// schedulers treat like a missing one.
void WithdrawTopologies(Withdrawer& withdrawer);

}  // namespace nodeledger
