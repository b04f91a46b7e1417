#pragma once

// The topology manager's side of admission: how the resource managers' wishes become one set of zones.

#include <optional>
#include <string>
#include <vector>

#include "accounting/values/id_set.h"

namespace nodeledger {

struct Hint {
  std::optional<ZoneSet> zones;  // empty is anywhere
  bool is_preferred = false;
};

// Where one resource of a container or pod could come from.
struct HintList {
  std::string resource;
  std::vector<Hint> hints;  // empty if nowhere
};

// Every subset but the empty one, smallest first.
std::vector<ZoneSet> SubsetsOf(const ZoneSet& zones);

// Fewer zones first; among as many, those whose highest ids are lower.
bool IsNarrower(const ZoneSet& a, const ZoneSet& b);

// A hint for each subset in which `fits_now`. Those are preferred that are as small as any in which it `could_fit`.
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

// The hint that a kubelet with this policy goes by; empty if it refuses the pod.
std::optional<Hint> MergeHints(const std::string& policy, const ZoneSet& all_zones, std::vector<HintList> lists);

}  // namespace nodeledger
