#pragma once

// capture.json: what a capture's copied files cannot tell. docs/commands.md gives the format.

#include "accounting/measurements.h"
#include "support/json.h"

namespace nodeledger {

inline constexpr const char* kManifestFile = "capture.json";

std::string EncodeManifest(const Observation& observation);

// Throws FieldError for a version that is newer than this program.
std::string NodeOfManifest(JsonView manifest);

// Gives an observation that was read from the files its time, its rates, its caps and the failures that its sources
// had. Throws FieldError.
void ApplyManifest(JsonView manifest, Observation& observation);

}  // namespace nodeledger
