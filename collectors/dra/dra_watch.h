#pragma once

#include <atomic>
#include <set>
#include <thread>

#include "accounting/dra/objects.h"
#include "accounting/snapshot.h"
#include "kube/api_client.h"
#include "kube/backoff.h"
#include "kube/cache.h"
#include "support/doorbell.h"
#include "support/files.h"

namespace nodeledger {

// Follows one node's ResourceSlices and the claims that its pods name, on a thread of its own. It holds a watch only
// while the node has slices or claims, or a driver may be starting. Otherwise it lists once in a long while.
class DraWatch {
 public:
  struct Settings {
    std::string node_name;
    std::string sysfs;
    std::string plugin_registry;  // the kubelet's folder in which drivers register; may be missing
    std::function<void(Result<dra::Inputs>)> on_change;  // runs on the thread, or in Follow
  };

  // `cluster` must outlive the watch.
  DraWatch(kube::Cluster& cluster, Settings settings) : cluster_(cluster), settings_(std::move(settings)) {}

  // Call these two from one thread: after each scan that has current objects, and every few seconds. Neither waits.
  void Follow(const Snapshot& snapshot);
  void PollRegistry();

 private:
  // By claim and by the UID of a pod that names it. An allocation cannot change while that pod runs.
  using ClaimUse = std::pair<PodName, std::string>;

  void Run(const std::stop_token& stop);
  Result<dra::Inputs> Read(kube::ApiClient& api, Instant now);
  Status Probe(kube::ApiClient& api, Instant now);
  void FetchClaims(kube::ApiClient& api, const std::set<ClaimUse>& wanted, Instant now);
  [[nodiscard]] kube::Collection OwnSlices() const;

  kube::Cluster& cluster_;
  const Settings settings_;
  Doorbell doorbell_;
  Guarded<std::set<ClaimUse>> wanted_;
  std::atomic<bool> has_registry_changed_ = false;
  std::optional<FileStatus> registry_;  // only the caller's thread uses it

  // The thread alone uses these.
  std::string served_version_;  // such as "/apis/resource.k8s.io/v1"; empty while the server has no DRA
  Instant next_probe_;
  Instant watch_until_;
  Instant next_turn_;
  Status probe_status_;
  kube::Backoff probe_backoff_;
  kube::Backoff claim_backoff_;
  std::optional<Instant> next_fetch_;
  std::map<ClaimUse, Result<std::shared_ptr<const dra::Claim>>> claims_;
  std::optional<kube::Watched<dra::Slice>> slices_;
  std::jthread thread_;
};

}  // namespace nodeledger
