#pragma once

// The topology manager's part of admission: merging the resource managers' hints into one set of zones.

#include "accounting/kubelet/admission/hint_list.h"
#include "accounting/kubelet/admission_state.h"

namespace nodeledger {

struct Hint {
  std::optional<ZoneSet> zones;  // nullopt means any zone
  bool is_preferred = false;

  bool operator==(const Hint&) const = default;
};

// The merged hint that the kubelet would use, under any policy but `none`. Empty if it would refuse the pod.
// There is a list for each resource that has a preference.
std::optional<Hint> MergeHints(const ManagerState& state, const std::vector<HintList>& lists, Effort& effort);

}  // namespace nodeledger
