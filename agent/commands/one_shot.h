#pragma once

#include <memory>
#include <string>

#include "accounting/snapshot.h"
#include "agent/options.h"
#include "kube/cluster.h"

namespace nodeledger {

// A snapshot of the objects alone: from --objects, else listed once from the API.
Snapshot SnapshotOfObjects(const Options& options, const Result<std::unique_ptr<kube::Cluster>>& cluster,
                           const std::string& node_name);

// Throws std::system_error if standard output does not take it all.
void Print(const std::string& text);

}  // namespace nodeledger
