#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// Sends an Event that explains why the kubelet rejected a pod at admission.
// The Event is made at once, while the node is still in the state that caused the rejection.
std::unique_ptr<NodeOutput> MakeRefusalEvents(const OutputContext& context);

}  // namespace nodeledger
