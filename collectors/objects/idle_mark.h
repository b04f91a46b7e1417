#pragma once

#include "kinds/kind_spec.h"

namespace nodeledger {

// What the object's annotation kIdleByDesignKey says. Empty if it is missing, or neither true nor false.
std::optional<bool> ReadIdleMark(JsonView object);

// Adds to a decoded quota or Namespace what its annotation kIdleByDesignKey says, so that no quota system has to read
// that. Returns `decoded` itself if there is no such annotation.
std::shared_ptr<StoredObject> WithIdleMark(std::shared_ptr<StoredObject> decoded, const KindSpec& kind,
                                           const PodName& name, JsonView object);

}  // namespace nodeledger
