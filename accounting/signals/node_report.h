#pragma once

// What a node tells the aggregator: the content of its NodeUsage.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "accounting/enforcement/state.h"
#include "accounting/signals/uid.h"
#include "accounting/usage/usage.h"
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

struct PodReading {
  Uid uid;
  Use use;  // empty once the pod's cgroup is gone
  Use overhead;
  std::optional<std::uint8_t> throttled_percent;
  Consumption consumed;                               // since this agent process first saw the pod
  std::shared_ptr<const PodEnforcement> enforcement;  // null if enforcement has no state for the pod
};

struct NodeReport {
  Duration heartbeat{};          // the next report comes within this time
  std::vector<PodReading> pods;  // sorted by UID
  EnforcementMode enforcement = EnforcementMode::kOff;

  [[nodiscard]] const PodReading* Find(const Uid& uid) const {
    const auto pod = std::ranges::lower_bound(pods, uid, {}, &PodReading::uid);
    return pod != pods.end() && pod->uid == uid ? &*pod : nullptr;
  }
};

}  // namespace nodeledger
