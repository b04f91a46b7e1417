#pragma once

#include <map>
#include <string>

#include "accounting/pods/pod.h"
#include "accounting/usage/usage.h"

namespace nodeledger {

// The host cgroup in which a container really runs. Null if the container runs inside a sandbox such as Kata or gVisor,
// which leaves its host cgroup missing or unused.
const CgroupWindow* HostCgroupOf(const PodWindow& window, const std::string& container_id);

// What a pod uses on the host beyond its containers' own use. `reported` is the kubelet's view of the containers by
// name, for those without a host cgroup; it may be null.
Use MeasureOverhead(const Pod& pod, const PodWindow& window, const std::map<std::string, Use>* reported);

// True if MeasureOverhead needs the kubelet's view for this pod.
bool HasSandboxedContainers(const Pod& pod, const PodCgroup& cgroup);

}  // namespace nodeledger
