#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "accounting/usage/cgroup_sample.h"
#include "cgroups/mounts.h"

namespace nodeledger::cgroups {

// The pods' cgroups of the host under `root`. It only reads. Thread-safe.
// Both reads throw std::runtime_error if there is no kubelet tree, and look for one again the next time.
class PodCgroups {
 public:
  explicit PodCgroups(std::string root) : root_(std::move(root)) {}

  // The kubelet UIDs of the pods that have a cgroup. Reads no files.
  std::set<std::string> ListUids();

  // Every pod and container, by the kubelet's UID. Those that vanish meanwhile are left out.
  // Of a cgroup whose CPU time and memory are as in the `earlier` pass, the other files are not read again.
  std::map<std::string, PodCgroup> ReadAll(const CgroupPass* earlier = nullptr);

  // The mount that has CPU usage.
  Mount CpuMount();

 private:
  struct Tree {
    Mounts mounts;
    std::string walked;  // the mount in which folders are looked for
    std::vector<std::string> roots;
  };

  Tree Locate();

  const std::string root_;
  std::mutex mutex_;  // guards tree_
  Tree tree_;
};

}  // namespace nodeledger::cgroups
