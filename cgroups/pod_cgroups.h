#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "accounting/usage/cgroup_sample.h"
#include "cgroups/mounts.h"
#include "cgroups/sample_reader.h"

namespace nodeledger::cgroups {

// Reads the pods' cgroups on the host under `root`, and never writes them. Thread-safe.
// Each method throws std::runtime_error if there is no kubepods cgroup, and searches again at the next call.
class PodCgroups {
 public:
  explicit PodCgroups(std::string root) : root_(std::move(root)) {}

  // The kubelet UIDs of the pods that have a cgroup. Reads no files.
  std::set<std::string> ListUids();

  // Reads every pod and its containers, keyed by the kubelet's pod UID. Cgroups that vanish meanwhile are left out.
  // If a cgroup's CPU time and memory use are the same as in the `earlier` pass, its other files are not read again.
  // Two files of each such pod stay open, up to a quarter of the limit on descriptors.
  std::map<std::string, PodCgroup> ReadAll(const CgroupPass* earlier = nullptr);

  // Reads the load of the host's own cgroups, keyed by their paths with a leading slash.
  std::map<std::string, CgroupSample> ReadOutsidePods();

  // The mount that has CPU usage.
  Mount CpuMount();
  // The kubelet's top cgroups, relative to the mounts. There are several only after a change of cgroup driver.
  std::vector<std::string> Roots() { return Locate().roots; }
  // The CPU time of those cgroups.
  std::optional<Duration> ReadNodeCpuTime();

 private:
  struct Tree {
    Mounts mounts;
    std::string walked;  // the mount in which folders are looked for
    std::vector<std::string> roots;
  };

  Tree Locate();

  const std::string root_;
  std::mutex mutex_;  // guards all below
  Tree tree_;
  std::map<std::string, ActivityFiles> idle_pods_;  // by the path of the cgroup
};

}  // namespace nodeledger::cgroups
