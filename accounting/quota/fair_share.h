#pragma once

#include <vector>

#include "accounting/values/quantity.h"

// Divides one resource among sibling quotas by weight, in whole steps (millicores, or units).

namespace nodeledger {

struct Claim {
  Int128 min = 0;
  Int128 demand = 0;  // already limited to the quota's max
  Int128 weight = 0;
  bool lends = true;
};

// Scales the mins down in proportion if together they exceed `total`.
void ScaleMins(Int128 total, std::vector<Claim>& claims);

// Each claim gets its min, or only its demand if that is less and the claim lends. The rest is divided by weight among
// the claims that want more. Ties go to the earlier claim, so sort the claims by name. Rounding neither loses nor adds
// a step.
std::vector<Int128> ShareOut(Int128 total, const std::vector<Claim>& claims);

}  // namespace nodeledger
