#pragma once

#include "reporters/node_output.h"

namespace nodeledger {

// Keeps the pods behind the fingerprint in a file, in the form that the scheduler's debugging tools read.
// A failure is logged.
std::unique_ptr<NodeOutput> MakeFingerprintFile(const OutputContext& context);

}  // namespace nodeledger
