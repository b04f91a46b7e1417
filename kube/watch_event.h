#pragma once

#include <functional>
#include <string>

#include "support/json.h"

namespace nodeledger::kube {

using OnWatchEvent =
    std::function<void(const std::string& type, JsonView object)>;  // ADDED, MODIFIED, DELETED or BOOKMARK

// Parses one line of a watch response and calls `on_event`. Throws SyntaxError or FieldError if the line is malformed,
// and ApiError for an ERROR event.
void DispatchWatchEvent(std::string_view line, const OnWatchEvent& on_event);

}  // namespace nodeledger::kube
