#pragma once

#include "agent/options.h"

// The commands that run once. They write nothing but their answer, and throw std::runtime_error on a bad named file.

namespace nodeledger {

// Succeeds even where sources are missing.
ExitCode RunDump(const Options& options);

// Looks at the cluster's objects only, never at this host.
ExitCode RunCheck(const Options& options);

ExitCode RunZones(const Options& options);
ExitCode RunPods(const Options& options);
ExitCode RunQuotas(const Options& options);
ExitCode RunExplain(const Options& options);

// Of several workloads, one that is refused decides the exit code; else one that cannot be told.
ExitCode RunFit(const Options& options);

// Writes the named archive.
ExitCode RunCapture(const Options& options);

// The one that changes the node: it undoes the saved caps that are still in force.
ExitCode RunRelease(const Options& options);

// The one that changes the cluster: it deletes what we published.
ExitCode RunWithdraw(const Options& options);

}  // namespace nodeledger
