#pragma once

#include "kinds/kind_spec.h"
#include "support/json_output.h"

namespace nodeledger {

// An object as JSON, with only the fields that accounting reads. It is a list of what to keep, so environments,
// commands, images, volumes and unknown labels or annotations never get through.
JsonOutput RedactObject(const KindSpec& kind, JsonView object);

// The device manager's checkpoint without its plugins' replies, which carry environment values.
std::string RedactDeviceCheckpoint(JsonView checkpoint);

}  // namespace nodeledger
