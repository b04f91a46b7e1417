#pragma once

#include <vector>

#include "accounting/values/resource_list.h"

namespace nodeledger {

// The `spec.hard` that Cozystack would put in `tenant-quota` for a declared budget. Class keys are never rendered.
// The platform's limit-to-request ratios are inferred from `rendered`, the existing `tenant-quota` objects. If none of
// them shows a ratio, Cozystack's default applies.
ResourceList RenderBudget(const ResourceList& budget, const std::vector<const ResourceList*>& rendered);

}  // namespace nodeledger
