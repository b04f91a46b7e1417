#pragma once

#include "accounting/enforcement/budget_receiver.h"
#include "accounting/enforcement/enforcer.h"
#include "agent/node/ledgers.h"
#include "cgroups/cap_store.h"
#include "cgroups/pod_cgroups.h"
#include "kube/cache.h"
#include "reporters/enforcement/budget_wire.h"
#include "reporters/events/sender.h"
#include "support/doorbell.h"
#include "support/log.h"

namespace nodeledger {

struct CapSettings {
  std::string node_name;
  std::string state_dir;  // where the original values of cpu.max are saved
  Duration report_interval{};
  EnforcementMode mode = EnforcementMode::kOn;
  SparingRules sparing;
};

// Applies this node's budget, on a thread that waits for neither the API server nor the kubelet. The loop fails open:
// caps are undone when the budget expires, when the CapLoop is destroyed, and at the next start after a crash.
// Thread-safe.
class CapLoop {
 public:
  // Stores the state of enforcement in `ledgers`. The arguments passed by reference must outlive the loop.
  CapLoop(CapSettings settings, kube::Cluster& cluster, cgroups::PodCgroups& cgroups, EventSender& events,
          Ledgers& ledgers);

  // Undoes every cap before returning, even if the loop is stuck, and waits briefly for the last Events to be sent.
  // Call it from one thread only.
  void Stop();

 private:
  void Run(const std::stop_token& stop);
  // Takes the latest budget and renewal from their watches. Returns whether both have listed yet, or the
  // error that keeps budgets from arriving.
  Result<bool> Receive();
  cgroups::Mount Prepare();
  void RefreshLedger(const Budget& budget);
  void Tick(const cgroups::Mount& mount, const Budget& budget, const std::stop_token& stop);
  void Turn(Result<cgroups::Mount>& mount, const std::stop_token& stop);
  void Announce(const Enforcer::CapChange& change);

  const CapSettings settings_;
  cgroups::PodCgroups& cgroups_;
  EventSender& events_;
  Ledgers& ledgers_;

  // The loop's thread alone uses these.
  cgroups::CapStore store_;
  cgroups::StoredCaps stored_;
  Enforcer enforcer_;
  BudgetReceiver receiver_;
  std::shared_ptr<const Ledger> ledger_;  // null without a budget
  std::uint64_t ledger_version_ = 0;
  bool has_cgroup_v1_ = false;  // only a reboot changes that
  ProblemLog log_{"enforcement"};

  Guarded<std::optional<cgroups::Mount>> enforced_mount_;
  std::atomic<bool> has_finished_ = false;
  Doorbell finished_;
  Doorbell doorbell_;
  kube::Watched<NodeBudget> budget_;
  kube::Watched<BudgetRenewal> renewal_;
  std::jthread thread_;
};

// For an agent that does not enforce. Undoes the caps that an earlier agent left, unless that agent is still running.
void ReleaseLeftCaps(const std::string& state_dir, cgroups::PodCgroups& cgroups);

}  // namespace nodeledger
