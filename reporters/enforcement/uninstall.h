#pragma once

// During an uninstall, a DaemonSet runs `nodeledger release` on each node. These functions do the cluster-wide part.

#include <set>
#include <string>

#include "base/time.h"
#include "kube/api_client.h"

namespace nodeledger {

// Waits until the release pod in `ns` has succeeded on every node whose NodeUsage says that it enforces.
// Returns the nodes on which that has not happened in time. Throws kube::ApiError.
std::set<std::string> AwaitRelease(kube::ApiClient& client, const std::string& ns, Duration timeout);

// Sends CpuCapLifted to each pod whose last cap Event is CpuCapped, because the agents no longer have permission to.
// Throws kube::ApiError.
void AnnounceLiftedCaps(kube::ApiClient& client);

}  // namespace nodeledger
