#pragma once

#include "agent/options.h"

// The commands that run once. They write nothing but their answer, and throw std::runtime_error on a bad named file.

namespace nodeledger {

// Succeeds even where sources are missing.
ExitCode RunDump(const Options& options);

// Looks at the cluster's objects only, never at this host.
ExitCode RunCheck(const Options& options);

// The one that does write: it undoes the saved caps that are still in force.
ExitCode RunRelease(const Options& options);

}  // namespace nodeledger
