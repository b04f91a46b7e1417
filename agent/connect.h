#pragma once

#include <memory>

#include "agent/options.h"
#include "kube/cluster.h"

namespace nodeledger {

using FoundCluster = Result<std::unique_ptr<kube::Cluster>>;

// The API server that the options name or imply, or why there is none. With --objects, only --kubeconfig names one.
// Throws std::runtime_error if --kubeconfig is a bad file. Makes no request.
FoundCluster FindCluster(const Options& options);

// The options' usage settings, with the cluster's credentials for calling the kubelet.
UsageSettings UsageSettingsFor(const Options& options, const FoundCluster& cluster);

// The options' rules, with our own namespace where that is known and is not everybody's.
SparingRules SparingRulesFor(const Options& options, const FoundCluster& cluster);

}  // namespace nodeledger
