#pragma once

#include <map>

#include "accounting/quota/binding.h"
#include "accounting/totals/totals.h"

namespace nodeledger {

// A point on one node's meter clock. That clock starts from the node's wall clock, and then only runs forward, across
// restarts and reboots too. It is never compared with another machine's clock.
using MeterTime = std::chrono::milliseconds;
inline constexpr MeterTime kLatestMeterTime(1LL << 53U);

// The version of the format of MeterState in a NodeUsage.
inline constexpr int kMeterVersion = 1;

// What a node's pods consumed between two points in time. The aggregator never counts two batches of one node that
// overlap, so no fault can make it count the same time twice.
struct Batch {
  static constexpr std::size_t kMostBindings = 2000;

  MeterTime from{};
  MeterTime to{};
  std::map<Binding, Totals> consumed;
  Quantity unattributed;  // CPU-seconds that the kernel charged to pods which the agent never saw

  [[nodiscard]] bool empty() const { return consumed.empty() && unattributed.IsZero(); }
  bool operator==(const Batch&) const = default;
};

// All that an agent needs to continue where another one stopped. It is stored in the NodeUsage.
struct MeterState {
  std::string boot;  // the kernel's boot id
  Instant taken;     // when the counters were read; this is `open.to` on the meter clock
  // Each pod's CPU time that has been counted, by the kubelet's pod UID. Empty if its counter was never read.
  std::map<std::string, std::optional<Duration>> counters;
  std::optional<Duration> node_counter;  // the CPU time of all pods there ever were
  Duration surplus{};                    // what `node_counter` has gained on the pods, and no batch has yet
  std::vector<Batch> sealed;             // oldest first; these never change, and stay until they are counted
  Batch open;

  bool operator==(const MeterState&) const = default;
};

}  // namespace nodeledger
