#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "accounting/pods/pod.h"

// What the names of cgroup folders say, under either cgroup driver and any container runtime.

namespace nodeledger::cgroups {

// True for kubepods and kubepods.slice, also with a --cgroup-root prefix, as in kubelet-kubepods.slice.
bool IsKubeletRoot(std::string_view name);

std::optional<Qos> QosOfFolder(std::string_view name);

// Returns the UID in pod<uid> or <parents>-pod<uid>.slice. This is the kubelet's UID of the pod, which for a static pod
// differs from the mirror pod's.
std::optional<std::string> PodOfFolder(std::string_view name);

// The runtime's id of a container or sandbox. Empty for a child of a pod that is neither, such as CRI-O's monitor.
std::optional<std::string> ContainerOfFolder(std::string_view name);

// A container whose cgroup is outside its pod's. This happens when the runtime takes the systemd driver's "<pod
// slice>:<runtime>:<id>" for a plain folder name.
struct StrayContainer {
  std::string pod_uid;
  std::string id;
};
std::optional<StrayContainer> StrayOfFolder(std::string_view name);

}  // namespace nodeledger::cgroups
