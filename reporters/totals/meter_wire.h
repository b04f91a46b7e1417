#pragma once

// The field spec.meter of a NodeUsage.

#include "accounting/totals/batch.h"
#include "support/json_output.h"

namespace nodeledger {

// Leaves out what has its default value.
JsonOutput TraitsJson(const Binding::Traits& traits);

// Rounds each figure to its step: see kTotalsFields.
JsonOutput MeterJson(const MeterState& state);

// Both throw FieldError.
MeterState DecodeMeter(JsonView meter);
std::vector<Batch> DecodeBatches(JsonView list);

}  // namespace nodeledger
