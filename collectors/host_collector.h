#pragma once

#include <stop_token>
#include <string>

#include "accounting/snapshot.h"
#include "cgroups/pod_cgroups.h"
#include "collectors/kubelet/kubelet_reader.h"
#include "collectors/topology_reader.h"

namespace nodeledger {

enum class ScanDepth : std::uint8_t {
  kCheckpoints,  // as kPods, but without a call to the kubelet if that can be helped: see implied_list.h
  kPods,         // skips what a pod's start or end cannot change, and lists the cgroups only if the zones need them
  kEverything,
};

// Collects the part of a Snapshot that comes from the host. It does not measure use.
// Use from one thread only. Construct it before any other thread starts, as TopologyReader requires.
class HostCollector {
 public:
  HostCollector(const KubeletPaths& paths, const KubeletAccess& access)
      : root_(paths.root), topology_(paths.root), kubelet_(paths, access), cgroups_(paths.root) {}

  // Set `snapshot.node` and `snapshot.pods` before the call. The kubelet is then read after the pod cache, so a pod
  // that only the kubelet knows is a new pod, never an old one.
  void Collect(Snapshot& snapshot, const std::stop_token& stop, ScanDepth depth = ScanDepth::kEverything);

  [[nodiscard]] bool HardwareHasChanged() const { return topology_.HasChanged(); }
  [[nodiscard]] bool HasReadLatestCheckpoints() const { return kubelet_.HasReadLatestCheckpoints(); }

  [[nodiscard]] bool AwaitsKubeletConfig() const { return kubelet_.AwaitsConfig(); }
  cgroups::PodCgroups& cgroups() { return cgroups_; }

 private:
  std::string root_;
  TopologyReader topology_;
  KubeletReader kubelet_;
  cgroups::PodCgroups cgroups_;
  bool has_cgroups_ = false;
};

}  // namespace nodeledger
