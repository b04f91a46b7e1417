#pragma once

#include <chrono>
#include <optional>

#include "support/json.h"

namespace nodeledger::kube {

// When the object, or its `subresource`, was last changed, by the API server's clock. Empty if managedFields has no
// such time.
std::optional<std::chrono::sys_seconds> LastWritten(JsonView object, std::string_view subresource = "");

}  // namespace nodeledger::kube
