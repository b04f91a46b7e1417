#pragma once

#include <vector>

#include "accounting/values/resource_list.h"

namespace nodeledger {

// The keys that Cozystack would put in `tenant-quota` for a declared budget. Class keys are never rendered.
// The platform's ratios of limit to request are taken from `rendered`, the `tenant-quota`s that it has made so far;
// where none shows a ratio, Cozystack's default holds.
ResourceList RenderBudget(const ResourceList& budget, const std::vector<const ResourceList*>& rendered);

}  // namespace nodeledger
