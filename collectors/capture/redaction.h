#pragma once

#include "collectors/objects/object_set.h"

namespace nodeledger {

// An object as JSON, with only the fields that accounting reads. It is a list of what to keep, so environments,
// commands, images, volumes and unknown labels or annotations never get through.
std::string RedactObject(const ObjectType& type, JsonView object);

// The device manager's checkpoint without its plugins' replies, which carry environment values.
std::string RedactDeviceCheckpoint(JsonView checkpoint);

}  // namespace nodeledger
