#pragma once

// The input of a NodeMeter, and how it is taken from the agent's ledgers.

#include "accounting/ledger.h"
#include "accounting/signals/node_report.h"

namespace nodeledger {

// What the API server and the kubelet say about a pod.
struct MeteredPod {
  Uid uid;
  std::shared_ptr<const Binding> binding;
  ResourceList requests;
  std::size_t pinned_cpus = 0;
  std::optional<Instant> started;
};

// One pod's cgroup, which exists now or was removed since the last pass.
struct MeteredCgroup {
  std::optional<MeteredPod> pod;  // empty if we do not know whose it is
  PodLife life;
  PodReading reading;  // only its rates and its enforcement are set
};

struct MeterPass {
  Instant taken;
  bool has_rates = false;
  std::optional<std::size_t> cpus;
  std::optional<Duration> node_counter;
  std::map<std::string, MeteredCgroup> cgroups;  // by the kubelet's pod UID
};

// Remembers the pods that scans show, because a short pod can be deleted before the next pass over the cgroups.
class RecentPods {
 public:
  void NoteScan(const ZoneLedger& scan);

  // Empty if the ledger has no pass over the cgroups. Forgets the pods that were already gone at the previous call.
  std::optional<MeterPass> NextPass(const Ledger& ledger);

 private:
  struct Entry {
    MeteredPod pod;
    int passes_missed = 0;
  };

  std::map<std::string, Entry, std::less<>> pods_;
};

}  // namespace nodeledger
