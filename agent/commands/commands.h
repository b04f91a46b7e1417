#pragma once

#include "agent/options.h"

// The one-shot commands. Unless noted, they only print their answer. They throw std::runtime_error if a file named in
// the options is missing or invalid.

namespace nodeledger {

// Succeeds even where sources are missing.
ExitCode RunDump(const Options& options);

// Looks at the cluster's objects only, never at this host.
ExitCode RunCheck(const Options& options);

ExitCode RunZones(const Options& options);
ExitCode RunPods(const Options& options);
ExitCode RunQuotas(const Options& options);
ExitCode RunExplain(const Options& options);
ExitCode RunStranded(const Options& options);
ExitCode RunFindings(const Options& options);

// Returns kExitFindings if every node would refuse some workload. Otherwise returns kExitFailure if any verdict is
// unknown.
ExitCode RunFit(const Options& options);

// These return kExitFailure after their answer if a part of the history is damaged.
ExitCode RunStatement(const Options& options);
ExitCode RunAdvise(const Options& options);

// Writes an HTML page to the file in `options.argument`, or to standard output.
ExitCode RunReport(const Options& options);

// Writes a capture to the file in `options.argument`.
ExitCode RunCapture(const Options& options);

// Loads a BPF program for the time of the trace.
ExitCode RunTrace(const Options& options);

// Changes the node: undoes the saved caps that are still in force.
ExitCode RunRelease(const Options& options);

// Changes the cluster: deletes the objects that nodeledger has published.
ExitCode RunWithdraw(const Options& options);

}  // namespace nodeledger
