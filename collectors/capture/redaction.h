#pragma once

#include "kinds/kind_spec.h"
#include "support/json_output.h"

namespace nodeledger {

// Returns the object with only the fields that accounting reads. The fields are an allowlist, so environment variables,
// commands, images, volumes and unknown labels or annotations never get through.
JsonOutput RedactObject(const KindSpec& kind, JsonView object);

// Returns the device manager's checkpoint without the plugins' Allocate responses, which contain environment variables.
std::string RedactDeviceCheckpoint(JsonView checkpoint);

}  // namespace nodeledger
