#pragma once

#include "accounting/history/period.h"
#include "accounting/history/record.h"
#include "accounting/signals/cluster_ledger.h"

namespace nodeledger::history {

// A quota is near a ceiling from this share of it.
inline bool IsNear(const std::optional<Quantity>& amount, Quantity ceiling) {
  return !ceiling.IsZero() && amount && amount->nanos() / 9 >= ceiling.nanos() / 10;
}

// The level that counts how long a quota was full of that resource. Empty if there is none.
std::optional<Level> FullLevelOf(std::string_view resource);

// Gathers the levels of quotas, namespaces and RuntimeClasses from the aggregator's rounds, within one day.
class LevelWatch {
 public:
  // Does nothing while it holds the levels of another day. A round stands for the time since the last that counted.
  void Observe(const ClusterLedger& ledger, const NodeTracker& nodes);
  void Clear() { by_id_.clear(); }

  [[nodiscard]] Day day() const { return DayOf(last_round_.value_or(WallTime())); }
  [[nodiscard]] const std::map<std::string, Levels>& by_id() const { return by_id_; }

 private:
  std::optional<WallTime> last_round_;
  std::map<std::string, Levels> by_id_;
};

}  // namespace nodeledger::history
