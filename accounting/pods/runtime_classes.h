#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/pods/pod_ledger.h"

namespace nodeledger {

// The overhead of one RuntimeClass's pods on this node: what an operator needs to set `podFixed`.
struct RuntimeClassEntry {
  std::string name;
  std::size_t pods = 0;
  ResourceList declared;                   // the largest spec.overhead among those pods
  Use mean;                                // per pod, over the pods that were measured
  Use peak;                                // of any one pod, in any window so far
  std::optional<std::uint64_t> oom_kills;  // in the pods that exist now
};

// By RuntimeClass name.
using OverheadPeaks = std::map<std::string, Use>;

// One entry for each RuntimeClass that has pods on this node, ordered by name. Records any new maximum in `peaks`.
std::vector<RuntimeClassEntry> SummarizeRuntimeClasses(const std::vector<PodEntry>& pods, OverheadPeaks& peaks);

}  // namespace nodeledger
