#pragma once

#include "accounting/usage/usage.h"

namespace nodeledger {

// How far a measurement has moved since it was last written.
enum class Change { kNoise, kSmall, kLarge };

// Noise is under 5%, or under 10m or 8Mi. Large is over a quarter, and five times those amounts; so is a figure that
// has become known or unknown.
Change CpuChange(const std::optional<Quantity>& before, const std::optional<Quantity>& after);
Change ChangeOf(const Use& before, const Use& after);

}  // namespace nodeledger
