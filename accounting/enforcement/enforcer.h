#pragma once

#include <functional>

#include "accounting/enforcement/cap_guard.h"
#include "accounting/enforcement/state.h"
#include "accounting/ledger.h"

namespace nodeledger {

// One node's control loop. It computes each pod's cpu.max from the budget and the pods' CPU counters, and does no I/O.
class Enforcer {
 public:
  // Empty if the cgroup is gone. Throws std::runtime_error if it cannot be read.
  using Read = std::function<std::optional<CpuState>(const std::string& path)>;

  struct Write {
    std::string uid;
    std::string path;
    CpuMax value;
    bool is_undo = false;
  };

  // Announces a pod's first cap under a budget. An empty `cap` announces that the pod has left the budget.
  struct CapChange {
    PodName pod;
    std::string uid;
    std::optional<Cap> cap;
    bool is_dry_run = false;
  };

  struct Step {
    std::vector<Write> writes;  // to be made once Saved() is on disk
    std::vector<CapChange> changes;
  };

  Enforcer(SparingRules rules, bool is_dry_run) : rules_(std::move(rules)), is_dry_run_(is_dry_run) {}

  // An empty budget undoes every cap, and so does a null Ledger.
  Step Tick(const Budget& budget, const Ledger* ledger, const Read& read, Instant now);

  // Records a failed read or write of the pod's cgroup. The pod is then not capped for 5 s.
  void NoteFailure(const std::string& uid, const std::string& problem, Instant now);

  // Both maps are keyed by pod UID.
  [[nodiscard]] std::map<std::string, SavedCap> Saved() const;
  [[nodiscard]] std::map<std::string, PodEnforcement> States() const;

  // True if no pod is tracked, so that Tick need not be called until a budget arrives.
  [[nodiscard]] bool IsIdle() const { return pods_.empty(); }

 private:
  struct Tracked {
    PodName name;
    std::string path;
    const PodEntry* member = nullptr;  // set during a tick if the pod is in the budget and can be capped
    std::optional<CpuState> reading;
    CapGuard guard;
    DemandEstimator estimator;
    PodEnforcement state;
    Instant left_until;
    std::optional<bool> announced_dry_run;  // set while a CapChange has announced the pod's cap
  };

  void FindMembers(const Budget& budget, const Ledger& ledger);
  std::optional<LocalDemand> Measure(const std::string& uid, Tracked& pod, const Read& read, Quantity node_cpus,
                                     Instant now);
  static void Apply(const std::string& uid, Tracked& pod, const std::optional<Cap>& cap, bool is_dry_run, Step& step);

  SparingRules rules_;
  bool is_dry_run_;
  std::map<std::string, Tracked> pods_;
};

}  // namespace nodeledger
