#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// Sends an Event for each pod that the kubelet refuses, while the state that caused the refusal is still there.
std::unique_ptr<NodeOutput> MakeRefusalEvents(const OutputContext& context);

}  // namespace nodeledger
