#pragma once

#include "agent/options.h"

namespace nodeledger {

// Runs until SIGTERM or SIGINT. Throws std::runtime_error only at the start, on a bad named file or address; whatever
// goes wrong later is logged once and retried. Call it before any thread exists.
ExitCode RunNodeAgent(const Options& options);

}  // namespace nodeledger
