#pragma once

#include <map>
#include <string>
#include <vector>

#include "accounting/pods/pod.h"

// Finds pods by walking a cgroup mount and reading names, never by building paths from a configured driver.
// `mount` is an open folder, and all paths are relative to it. Folders that vanish meanwhile are passed over.

namespace nodeledger::cgroups {

// The shallowest kubepods folders. Deeper ones belong to clusters that run inside containers.
std::vector<std::string> FindKubeletRoots(int mount);

struct PodFolder {
  std::string path;
  Qos qos;
};

// By the kubelet's UID.
std::map<std::string, PodFolder> FindPods(int mount, const std::vector<std::string>& roots);

// Paths by runtime id.
using ContainerFolders = std::map<std::string, std::string>;

// Containers that lie outside their pod's folder, by the pod's UID.
std::map<std::string, ContainerFolders> FindStrayContainers(int mount);

// Kata's cgroups for all of a sandbox but its virtual CPUs, by sandbox id.
ContainerFolders FindKataOverheads(int mount);

}  // namespace nodeledger::cgroups
