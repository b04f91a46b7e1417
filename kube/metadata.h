#pragma once

#include <chrono>
#include <optional>

#include "support/json.h"

namespace nodeledger::kube {

// When someone last changed the object, or its `subresource`, by the API server's clock.
std::optional<std::chrono::sys_seconds> LastWritten(JsonView object, std::string_view subresource = "");

}  // namespace nodeledger::kube
