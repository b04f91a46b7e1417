#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accounting/pod_ledger.h"
#include "accounting/quota/quota_ledger.h"
#include "accounting/runtime_classes.h"
#include "accounting/scheduler_view.h"
#include "accounting/snapshot.h"
#include "accounting/usage.h"
#include "accounting/zones.h"

namespace nodeledger {

struct LedgerSettings {
  Duration absence_grace{};  // see ReconcileHoldings
  Duration persistence{};    // how long a pod's finding must last before it is reported
  SchedulerView scheduler_view;
  SparingRules sparing;
  PodFilter pod_filter;
  bool zones_only = false;                 // leaves `pods` empty, and with them the shared pool's requests and use
  bool release_if_may_have_ended = false;  // to learn whether an answer depends on such pods
};

// What one Ledger hands to the next. One-shot commands start from an empty one.
struct History {
  HoldingHistory holdings;
  OverheadPeaks overhead_peaks;
  std::map<std::pair<std::string, std::string>, Instant> suspected_since;  // by finding code and subject
};

struct SourceStatus {
  std::string name;
  std::string error;  // empty if it was read
  bool is_switched_off = false;
};

// What a quota's pods on this node measure.
struct LocalUse {
  Use use;
  std::size_t pods = 0;
};

// Every figure about the node. All outputs are made from this alone.
struct Ledger {
  std::shared_ptr<const Snapshot> snapshot;  // keeps alive what the entries point to
  std::vector<SourceStatus> sources;
  Result<Managers> managers;
  Taken held;
  std::vector<Holding> holdings;  // of the pods that hold something
  std::vector<Zone> zones;
  std::optional<std::vector<Zone>> filtered_zones;  // without the pods that a PodFilter excludes
  std::vector<PodEntry> pods;
  std::vector<RuntimeClassEntry> runtime_classes;
  QuotaLedger quotas;
  std::vector<LocalUse> quota_use;  // one for each of the quotas' entries
  std::vector<PodName> pods_seen_by_scheduler;
  Findings findings;  // by severity, code and subject

  std::string withheld;    // why no scheduler should be given these zones; empty if they are sound
  bool unsettled = false;  // the figures may change with no event to say so
  History history;

  // Empty if the source was read, or was not asked.
  [[nodiscard]] std::string ErrorOf(std::string_view source) const;
};

Ledger BuildLedger(std::shared_ptr<const Snapshot> snapshot, const LedgerSettings& settings,
                   const History& history = {});

}  // namespace nodeledger
