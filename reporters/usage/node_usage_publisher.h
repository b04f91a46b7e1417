#pragma once

#include <thread>

#include "accounting/signals/node_meter.h"
#include "accounting/signals/report_pacer.h"
#include "kube/api_client.h"
#include "reporters/write_status.h"
#include "support/doorbell.h"
#include "support/guarded.h"

namespace nodeledger {

// Keeps this node's NodeUsage written, on a thread of its own. It writes only after a new measurement, so a node that
// has stopped measuring falls silent. Thread-safe.
class NodeUsagePublisher {
 public:
  // `report_interval` is the least time between writes on average; `usage_interval` that between measurements.
  NodeUsagePublisher(kube::Cluster& cluster, std::string node_name, Duration report_interval, Duration usage_interval);

  void Offer(const Ledger& ledger);

  [[nodiscard]] WriteStatus status() const { return status_.Get(); }

 private:
  void Run(const std::stop_token& stop);
  void Write(kube::ApiClient& client, const std::string& node_uid, const NodeReport& report) const;

  kube::Cluster& cluster_;
  const std::string node_name_;
  const Duration usage_interval_;
  ReportPacer pacer_;  // the thread's alone
  Guarded<WriteStatus> status_;

  std::mutex mutex_;  // guards the three below
  NodeMeter meter_;
  std::string node_uid_;
  EnforcementMode enforcement_ = EnforcementMode::kOff;

  Doorbell news_;

  std::jthread thread_;
};

}  // namespace nodeledger
