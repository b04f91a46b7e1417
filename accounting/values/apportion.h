#pragma once

#include <vector>

#include "accounting/values/quantity.h"

namespace nodeledger {

// floor(total × part / whole), exact even where the product exceeds 128 bits. 0 <= part <= whole, and total >= 0.
Int128 Proportion(Int128 total, Int128 part, Int128 whole);

// Splits `total` in proportion to `weights`, so that the parts sum to it exactly. The units left by rounding down go
// to the largest remainders, earliest first on a tie. All parts are zero if all weights are. Nothing may be negative.
std::vector<Int128> Apportion(Int128 total, const std::vector<Int128>& weights);

// Splits `total` likewise, into multiples of `step`. `total` is first rounded up to a multiple of `step`.
std::vector<Quantity> Apportion(Quantity total, Quantity step, const std::vector<Int128>& weights);

}  // namespace nodeledger
