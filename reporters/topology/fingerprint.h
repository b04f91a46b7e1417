#pragma once

#include <string>
#include <vector>

#include "accounting/pods/pod.h"

namespace nodeledger {

// Hashes a set of pods. The NUMA-aware scheduler uses the hash to tell whether our figures include those pods.
// Order does not affect the hash, but duplicates do.
std::string PodFingerprint(const std::vector<const PodName*>& pods);

}  // namespace nodeledger
