#pragma once

#include <atomic>

#include "accounting/ledger.h"
#include "cgroups/pod_cgroups.h"
#include "support/guarded.h"

namespace nodeledger {

// Where the agent's loops leave their latest results. A scan reckons only the zones, since a scheduler is waiting;
// whoever needs the pods too has them reckoned on its own thread, and so never waits for the kubelet. Thread-safe.
class Ledgers {
 public:
  // `cgroups` must outlive it.
  Ledgers(cgroups::PodCgroups& cgroups, LedgerSettings settings) : cgroups_(cgroups), settings_(std::move(settings)) {}

  void SetScanned(std::shared_ptr<const Ledger> ledger);
  void SetUsage(Result<UsageWindow> window);
  void SetEnforcement(NodeEnforcement enforcement) { enforcement_.Set(std::move(enforcement)); }

  // Both are null before the first scan, and after one that failed.
  [[nodiscard]] std::shared_ptr<const Ledger> Scanned() const { return scanned_.Get(); }
  std::shared_ptr<const Ledger> Whole();

  // True if the last whole ledger saw something wrong with a pod, which has only just begun.
  bool HasFreshSuspicion();

  // Rises with each scan and each pass over the cgroups.
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  cgroups::PodCgroups& cgroups_;
  const LedgerSettings settings_;
  Guarded<std::shared_ptr<const Ledger>> scanned_;
  Guarded<std::optional<Result<UsageWindow>>> usage_;
  Guarded<NodeEnforcement> enforcement_;
  Guarded<History> history_;
  std::atomic<std::uint64_t> version_ = 0;
};

}  // namespace nodeledger
