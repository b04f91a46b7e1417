#pragma once

#include "agent/options.h"

namespace nodeledger {

// Runs the node agent, the aggregator or both, until SIGTERM or SIGINT. Throws std::runtime_error only at the start: if
// a file or address in `options` is unusable, or if --oneshot cannot publish. Call it before any thread exists.
ExitCode RunDaemon(const Options& options);

}  // namespace nodeledger
