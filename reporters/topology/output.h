#pragma once

#include "reporters/node_output.h"
#include "reporters/withdrawal.h"

namespace nodeledger {

// Publishes this node's NodeResourceTopology. With --shadow, only compares the stored object with our figures.
std::unique_ptr<NodeOutput> MakeTopologyOutput(const OutputContext& context);

// Deletes our NodeResourceTopologies, except those that another exporter has taken over.
// If RBAC forbids the delete, the object is emptied instead, which schedulers treat like a missing object.
void WithdrawTopologies(Withdrawer& withdrawer);

}  // namespace nodeledger
