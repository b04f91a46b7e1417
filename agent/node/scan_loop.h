#pragma once

#include <functional>
#include <optional>
#include <string>

#include "accounting/zones/publishing.h"
#include "agent/node/scan_schedule.h"
#include "agent/node/triggers.h"
#include "agent/role.h"
#include "collectors/host_collector.h"
#include "reporters/publishing/publish_status.h"
#include "support/log.h"

namespace nodeledger {

struct ScanSettings {
  std::string node_name;
  Duration interval{};  // between scans when nothing happens; zero for none
  Duration gap{};       // the least time from one scan to the next
  ZoneSettings zones;
};

struct ScanResult {
  std::shared_ptr<const ZoneLedger> ledger;  // null if the scan failed
  Status publishable;
  CacheStatus objects{.is_current = false};
  PublishReason reason;
  Instant started;
};

// Decides when to scan, and turns each scan into a ZoneLedger. Not thread-safe.
class ScanLoop {
 public:
  struct Hooks {
    std::function<CacheStatus(Snapshot&)> fill_objects;  // sets the pods and the Node
    std::function<void(const ScanResult&)> on_scan;      // skipped if the kubelet was between two writes
    std::function<void()> on_poll;                       // every few seconds
  };

  // `host` and `triggers` must outlive the loop.
  ScanLoop(ScanSettings settings, HostCollector& host, Triggers& triggers, Hooks hooks)
      : settings_(std::move(settings)), host_(host), triggers_(triggers), hooks_(std::move(hooks)) {}

  // Returns only on a stop request.
  void Run(const Heartbeat& heartbeat, const std::stop_token& stop);

 private:
  [[nodiscard]] bool IsOldNews(Triggers::Cause cause) const;
  Triggers::Cause Await(std::optional<Instant> deadline, const Heartbeat& heartbeat, const std::stop_token& stop);
  [[nodiscard]] ScanDepth DepthFor(Triggers::Cause cause, Instant start, const Result<PodList>& pods) const;
  ScanSchedule::Outcome Scan(Triggers::Cause cause, Instant start, const std::stop_token& stop);
  void Report(const ScanResult& result);

  const ScanSettings settings_;
  HostCollector& host_;
  Triggers& triggers_;
  const Hooks hooks_;

  std::shared_ptr<const ZoneLedger> last_ = std::make_shared<ZoneLedger>();
  Instant last_scan_ = std::chrono::steady_clock::now();
  Instant last_thorough_scan_;
  Instant last_poll_ = last_scan_;
  bool is_healthy_ = false;  // the last scan was not blocked, and needs no polling
  bool is_settled_ = false;  // nor does it need a follow-up scan
  ProblemLog log_{"scan"};
};

}  // namespace nodeledger
