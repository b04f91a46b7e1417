#pragma once

#include "accounting/ledger.h"

namespace nodeledger {

// Measures the noise on each pod's exclusive CPUs, marks the noisy ones, and adds the findings to the ledger.
// The ledger must have its pods and its shared pools.
void AddNoise(Ledger& ledger, SymptomTracker& symptoms);

// What a finding about noise means to the pod's owner, in words that name nothing else on the node. Empty for the code
// of any other finding.
std::string_view NoiseInTenantsWords(std::string_view code);

}  // namespace nodeledger
