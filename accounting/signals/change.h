#pragma once

#include "accounting/usage/usage.h"

namespace nodeledger {

// How far a measurement has moved since it was last written.
enum class Change { kNoise, kSmall, kLarge };

// A change is noise up to 5%, or up to 10m of CPU or 8Mi of memory if that is more. It is large above five times that
// threshold. A figure that becomes known or unknown is also a large change.
Change CpuChange(const std::optional<Quantity>& before, const std::optional<Quantity>& after);
Change ChangeOf(const Use& before, const Use& after);

}  // namespace nodeledger
