#pragma once

#include "accounting/advice/advice.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger::advice {

// Sentences about what was not judged, and why. They name nothing.
std::vector<std::string> Reservations(const Advised& advised, Duration least_history);

// Such as "sits at its ceiling".
std::string_view HeadlineOf(const Advice& advice);
// What to set to which value, without a full stop.
std::string ActionOf(const Advice& advice);

std::string RenderAdvice(const Advised& advised, Duration least_history, const TextStyle& style);
JsonOutput AdviceJson(const Advised& advised, Duration least_history);

}  // namespace nodeledger::advice
