#pragma once

// capture.json holds the facts that a capture's copied files do not show. docs/captures.md gives the format.

#include "accounting/measurements.h"
#include "support/json.h"

namespace nodeledger {

inline constexpr const char* kManifestFile = "capture.json";

std::string EncodeManifest(const Observation& observation);

// Returns the name of the captured node. Throws FieldError if the format is newer than this program understands.
std::string NodeOfManifest(JsonView manifest);

// Completes an observation that was read from a capture's files. Restores the time, the counters behind the rates, the
// caps, and the errors of the sources that had failed. Throws FieldError.
void ApplyManifest(JsonView manifest, Observation& observation);

}  // namespace nodeledger
