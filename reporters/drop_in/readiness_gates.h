#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// Sets the two conditions that a pod of resource-topology-exporter waits for.
std::unique_ptr<NodeOutput> MakeReadinessGates(const OutputContext& context);

}  // namespace nodeledger
