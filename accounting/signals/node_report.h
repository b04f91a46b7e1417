#pragma once

// What a node tells the aggregator: the content of its NodeUsage.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "accounting/enforcement/state.h"
#include "accounting/quota/binding.h"
#include "accounting/signals/packed_use.h"
#include "accounting/signals/uid.h"
#include "base/time.h"

namespace nodeledger {

// What a pod has consumed, in CPU-seconds and byte-seconds.
struct Consumption {
  Quantity cpu;
  Quantity memory;

  Consumption& operator+=(const Consumption& other) {
    cpu += other.cpu;
    memory += other.memory;
    return *this;
  }
};

// The aggregator keeps one for every pod in the cluster, so the fields are ordered to leave no gaps.
struct PodReading {
  Uid uid;
  std::optional<std::uint8_t> throttled_percent;
  bool is_young = false;
  bool has_ended = false;
  PackedUse use;  // a pod that ended in the window has no memory
  PackedUse overhead;
  std::shared_ptr<const PodEnforcement> enforcement;  // null if enforcement has no state for the pod
  // The agent knows every pod's binding, but a report has it only if OutlivesPod().
  std::shared_ptr<const Binding> binding;

  // True if the reading counts until the node's next report, even once its pod is gone. Short pods are replaced by
  // others that no report shows yet, so dropping their readings would make a stream of Jobs look idle.
  [[nodiscard]] bool OutlivesPod() const { return binding && (is_young || has_ended); }
};

struct NodeReport {
  Duration heartbeat{};          // the next report comes within this time
  std::vector<PodReading> pods;  // sorted by UID
  EnforcementMode enforcement = EnforcementMode::kOff;
  // One for each pod, since this agent process first saw it. The aggregator has no use for it, and does not read it.
  std::vector<Consumption> consumed;

  [[nodiscard]] const PodReading* Find(const Uid& uid) const {
    const auto pod = std::ranges::lower_bound(pods, uid, {}, &PodReading::uid);
    return pod != pods.end() && pod->uid == uid ? &*pod : nullptr;
  }
};

}  // namespace nodeledger
