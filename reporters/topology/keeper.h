#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "kube/api_client.h"
#include "reporters/topology/contention.h"
#include "reporters/topology/publish_status.h"
#include "reporters/topology/wire.h"

namespace nodeledger {

struct KeeperSettings {
  bool shadow = false;  // only compare, and log the differences whenever they change
  // If set, each write carries resource-topology-exporter's timing annotations, with this as the interval.
  std::optional<Duration> timing_interval;
};

// Why there is something new to publish.
struct Occasion {
  const char* text = "";  // for the log
  Trigger trigger = Trigger::kTimer;
};

// Brings the stored object in line with ours, in as few requests as it can. For one thread.
class TopologyKeeper {
 public:
  TopologyKeeper(kube::ApiClient& client, KeeperSettings settings) : client_(client), settings_(settings) {}

  // Tells it of the version that a watch shows now; empty if there is no object. One that is not of our own making
  // has the object read again.
  void NoteVersion(const std::string& version);
  void Doubt() { is_known_ = false; }

  // Reads the stored object now. Throws kube::ApiError.
  void Refresh(const std::string& name);

  // Makes no request if nothing has changed.  Throws kube::ApiError.
  void Reconcile(const std::shared_ptr<const TopologyObject>& object, const Occasion& occasion, PublishStatus& status);

  // When to call Reconcile again, even if nothing changes.
  [[nodiscard]] std::optional<Instant> yields_until() const;

 private:
  void Remember(std::optional<StoredTopology> stored);
  void NoteUnconfirmed(const std::shared_ptr<const TopologyObject>& object);
  [[nodiscard]] bool IsOurWork(const StoredTopology& stored) const;
  void Shadow(const TopologyObject& ours, PublishStatus& status);
  void Write(TopologyObject wanted, const Occasion& occasion, PublishStatus& status);
  JsonDocument Create(const TopologyObject& wanted);
  JsonDocument Update(const StoredTopology& stored, const TopologyObject& wanted, PublishStatus& status);

  kube::ApiClient& client_;
  const KeeperSettings settings_;
  bool prefers_update_ = false;
  Instant last_write_ = std::chrono::steady_clock::now();
  bool is_known_ = false;
  std::optional<StoredTopology> stored_;
  std::deque<std::string> seen_versions_;  // a watch can lag behind our own writes
  std::shared_ptr<const TopologyObject> published_;
  std::deque<std::shared_ptr<const TopologyObject>> unconfirmed_;  // failed writes, which may have landed or may yet
  std::string repair_cause_;
  Contention contention_;
  bool is_yielding_ = false;
  std::string last_shadow_report_;
};

}  // namespace nodeledger
