#pragma once

// Divides CPU ceilings down a forest of quotas to pods, by demand. The aggregator and each agent both use it.

#include <vector>

#include "accounting/values/quantity.h"

namespace nodeledger {

struct Branch {
  std::optional<std::size_t> parent;  // the index of an earlier branch; a root must have a limit
  std::optional<Quantity> limit;
  Quantity guarantee;
  Quantity weight;
};

// One pod's claim on one branch. The pod never gets more than `demand`, even if its floor or guarantee is higher.
struct Want {
  std::size_t branch = 0;
  Quantity floor;      // granted even if that exceeds a limit
  Quantity guarantee;  // granted before the division by weight, as far as the limits allow
  Quantity demand;
  Quantity weight;
};

struct Grant {
  Quantity demand;  // for a branch, the demand before its own limit is applied
  Quantity share;
  Quantity reach;  // roughly the share if only this pod or branch wanted more
};

struct Division {
  std::vector<Grant> branches;
  std::vector<Grant> wants;
};

// Work-conserving: a limit is fully handed out unless every pod below it gets its whole demand. It does not recurse,
// so a tree may be of any depth.
Division Divide(const std::vector<Branch>& branches, const std::vector<Want>& wants);

}  // namespace nodeledger
