#pragma once

#include <string>
#include <vector>

#include "accounting/pods/pod.h"

namespace nodeledger {

// The digest of a set of pods by which the NUMA-aware scheduler tells whether our figures include them. Order does not
// matter; repeats do.
std::string PodFingerprint(const std::vector<PodName>& pods);

}  // namespace nodeledger
