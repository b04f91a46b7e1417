#pragma once

// Divides CPU ceilings down a forest of quotas to pods, by demand. The aggregator and each agent both use it.

#include <vector>

#include "accounting/values/quantity.h"

namespace nodeledger {

struct Branch {
  std::optional<std::size_t> parent;  // an earlier branch; a root must have a limit
  std::optional<Quantity> limit;
  Quantity guarantee;
  Quantity weight;
};

// One pod under one branch. It gets no more than its demand of any of these.
struct Want {
  std::size_t branch = 0;
  Quantity floor;      // given even beyond a limit
  Quantity guarantee;  // given before anything goes by weight, as far as the limits allow
  Quantity demand;
  Quantity weight;
};

struct Grant {
  Quantity demand;  // for a branch, before its own limit
  Quantity share;
  Quantity reach;  // about what it would get if it alone wanted more
};

struct Division {
  std::vector<Grant> branches;
  std::vector<Grant> wants;
};

// Work-conserving: a limit is used up unless all below it have what they want. Linear, and not recursive.
Division Divide(const std::vector<Branch>& branches, const std::vector<Want>& wants);

}  // namespace nodeledger
