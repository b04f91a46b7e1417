#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "accounting/usage/cgroup_sample.h"
#include "cgroups/mounts.h"
#include "cgroups/sample_reader.h"
#include "support/guarded.h"

namespace nodeledger::cgroups {

// By the path of the cgroup.
using IdlePods = std::map<std::string, ActivityFiles>;

// Reads the pods' cgroups on the host under `root`, and never writes them. Thread-safe.
// Each method throws std::runtime_error if there is no kubepods cgroup, and searches again at the next call.
class PodCgroups {
 public:
  explicit PodCgroups(std::string root) : root_(std::move(root)) {}

  // The kubelet UIDs of the pods that have a cgroup. Reads no files.
  std::set<std::string> ListUids();

  // Reads every pod and its containers, keyed by the kubelet's pod UID. Cgroups that vanish meanwhile are left out.
  // `reading` applies to the cgroups that have been idle since the `earlier` pass. Two files of each idle pod stay
  // open, up to a quarter of the limit on descriptors.
  std::map<std::string, PodCgroup> ReadAll(const CgroupPass* earlier = nullptr,
                                           IdleReading reading = IdleReading::kNothing);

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
  Guarded<Tree> tree_;
  Guarded<IdlePods> idle_pods_;
};

}  // namespace nodeledger::cgroups
