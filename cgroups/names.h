#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "accounting/pods/pod.h"

// What the names of cgroup folders say, under either cgroup driver and any container runtime.

namespace nodeledger::cgroups {

// kubepods, kubepods.slice, or with a cgroup root in front: kubelet-kubepods.slice.
bool IsKubeletRoot(std::string_view name);

std::optional<Qos> QosOfFolder(std::string_view name);

// The kubelet's UID, for pod<uid> or <parents>-pod<uid>.slice.
std::optional<std::string> PodOfFolder(std::string_view name);

// The runtime's id of a container or sandbox. Empty for a child of a pod that is neither, such as CRI-O's monitor.
std::optional<std::string> ContainerOfFolder(std::string_view name);

// A container whose runtime took systemd's "<pod slice>:<runtime>:<id>" for a plain folder name.
struct StrayContainer {
  std::string pod_uid;
  std::string id;
};
std::optional<StrayContainer> StrayOfFolder(std::string_view name);

}  // namespace nodeledger::cgroups
