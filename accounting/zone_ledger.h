#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "accounting/pods/pod_filter.h"
#include "accounting/pods/scheduler_view.h"
#include "accounting/snapshot.h"
#include "accounting/zones/zones.h"

namespace nodeledger {

struct ZoneSettings {
  Duration absence_grace{};  // see ReconcileHoldings
  SchedulerView scheduler_view;
  PodFilter pod_filter;
  bool sums_shared_requests = false;  // needed only if shared-pool requests are subtracted from the published zones
};

struct SourceStatus {
  std::string_view name;  // a string literal, so the view cannot dangle
  Status status;
};

// What one scan derives: which pod holds what, and what is left in each zone. Measured use is left out, because the
// scheduler is waiting for these figures.
struct ZoneLedger {
  std::shared_ptr<const Snapshot> snapshot;  // keeps alive what the holdings and the names point to
  std::vector<SourceStatus> sources;
  Result<Managers> managers;
  Holdings holdings;
  std::vector<Zone> zones;
  std::optional<std::vector<Zone>> filtered_zones;  // without the pods that a PodFilter excludes
  SchedulerView scheduler_view;
  std::vector<const PodName*> pods_seen_by_scheduler;
  Findings findings;  // by severity, code and subject
  Status soundness;   // fails if no scheduler should be given these zones
};

// `history` is the previous scan's `holdings.history`. One-shot commands have none.
ZoneLedger BuildZoneLedger(std::shared_ptr<const Snapshot> snapshot, const ZoneSettings& settings,
                           const HoldingHistory& history = {});

}  // namespace nodeledger
