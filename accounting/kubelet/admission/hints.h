#pragma once

// The topology manager's part of admission: merging the resource managers' hints into one set of zones.

#include <optional>
#include <string>
#include <vector>

#include "accounting/values/id_set.h"

namespace nodeledger {

struct Hint {
  std::optional<ZoneSet> zones;  // nullopt means any zone
  bool is_preferred = false;
};

// Where one resource of a container or pod could come from.
struct HintList {
  std::string resource;
  std::vector<Hint> hints;  // empty if the resource fits nowhere
};

// All non-empty subsets of `zones`, smallest first.
std::vector<ZoneSet> SubsetsOf(const ZoneSet& zones);

// True if `a` has fewer zones than `b`. Between sets of equal size, the one whose highest ids are lower is narrower.
bool IsNarrower(const ZoneSet& a, const ZoneSet& b);

// Returns a hint for each subset of `zones` in which the request `fits_now`. A hint is preferred if it is as small as
// the smallest subset in which the request `could_fit` on an empty node.
template <typename CouldFit, typename FitsNow>
std::vector<Hint> HintsOver(const ZoneSet& zones, const CouldFit& could_fit, const FitsNow& fits_now) {
  std::size_t fewest = zones.size();
  std::vector<Hint> hints;
  for (const ZoneSet& subset : SubsetsOf(zones)) {
    if (subset.size() < fewest && could_fit(subset)) fewest = subset.size();
    if (fits_now(subset)) hints.push_back({subset, subset.size() == fewest});
  }
  return hints;
}

// The merged hint that a kubelet with this topology manager policy would use. Empty if it would refuse the pod.
std::optional<Hint> MergeHints(const std::string& policy, const ZoneSet& all_zones, std::vector<HintList> lists);

}  // namespace nodeledger
