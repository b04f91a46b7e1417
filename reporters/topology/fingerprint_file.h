#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// Writes the pods that the fingerprint covers to a file, in the format that the scheduler's debugging tools read.
// A failure is logged.
std::unique_ptr<NodeOutput> MakeFingerprintFile(const OutputContext& context);

}  // namespace nodeledger
