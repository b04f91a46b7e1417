#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "kube/api_client.h"
#include "reporters/topology/contention.h"
#include "reporters/topology/wire.h"
#include "reporters/write_status.h"

namespace nodeledger {

// Its `problem` is empty while the object shows our figures.
struct PublishStatus : WriteStatus {
  PublishStatus() : WriteStatus{"nothing is published yet"} {}

  std::optional<std::size_t> shadow_differences;
};

// Brings the stored object in line with ours, in as few requests as it can. For one thread.
class TopologyKeeper {
 public:
  // In `shadow` mode it only compares, and logs the differences whenever they change.
  TopologyKeeper(kube::ApiClient& client, bool shadow) : client_(client), shadow_(shadow) {}

  // Tells it of the version that a watch shows now; empty if there is no object. One that is not of our own making
  // has the object read again.
  void NoteVersion(const std::string& version);
  void Doubt() { is_known_ = false; }

  // Makes no request if nothing has changed. `cause` goes into the log. Throws kube::ApiError.
  void Reconcile(const TopologyObject& wanted, const std::string& cause, PublishStatus& status);

  // When to call Reconcile again, even if nothing changes.
  [[nodiscard]] std::optional<Instant> yields_until() const;

 private:
  void Refresh(const std::string& name);
  void Remember(std::optional<StoredTopology> stored);
  void Shadow(const TopologyObject& ours, PublishStatus& status);
  void Write(const TopologyObject& wanted, const std::string& cause);
  JsonDocument Create(const TopologyObject& wanted);
  JsonDocument Update(const StoredTopology& stored, const TopologyObject& wanted);

  kube::ApiClient& client_;
  const bool shadow_;
  bool is_known_ = false;
  std::optional<StoredTopology> stored_;
  std::deque<std::string> seen_versions_;  // a watch can lag behind our own writes
  std::optional<TopologyObject> published_;
  std::string repair_cause_;
  Contention contention_;
  bool is_yielding_ = false;
  std::string last_shadow_report_;
};

}  // namespace nodeledger
