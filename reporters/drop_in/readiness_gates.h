#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// Sets the two pod conditions that resource-topology-exporter's pods have as readiness gates.
std::unique_ptr<NodeOutput> MakeReadinessGates(const OutputContext& context);

}  // namespace nodeledger
