#pragma once

// What a node tells the aggregator: the content of its NodeUsage.

#include <algorithm>
#include <string>
#include <vector>

#include "accounting/time.h"
#include "accounting/usage.h"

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
  std::string uid;
  Use use;  // empty once its cgroup has gone
  Use overhead;
  std::optional<std::uint8_t> throttled_percent;
  Consumption consumed;  // since this run of the agent first saw it
};

struct NodeReport {
  Duration heartbeat{};          // the next report comes within this time
  std::vector<PodReading> pods;  // by UID

  [[nodiscard]] const PodReading* Find(const std::string& uid) const {
    const auto pod = std::ranges::lower_bound(pods, uid, {}, &PodReading::uid);
    return pod != pods.end() && pod->uid == uid ? &*pod : nullptr;
  }
};

}  // namespace nodeledger
