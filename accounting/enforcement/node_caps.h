#pragma once

#include <map>

#include "accounting/enforcement/budget.h"

namespace nodeledger {

struct LocalDemand {
  Quantity request;
  Quantity demand;
  Quantity most;  // the most CPU that the pod's own limit and the node allow
};

struct Cap {
  Quantity cpu;
  std::string quota;  // the id of the quota whose ceiling causes the cap

  bool operator==(const Cap&) const = default;
};

// Divides a node's slices among its pods again, by their current demand. Both maps are keyed by pod UID. A pod that is
// missing from `pods` gets no cap.
// A pod's cap is the share that it would get if it demanded `most`. So the cap does not depend on the pod's own demand
// estimate, which capping distorts, and a pod that uses less than it is entitled to is never throttled.
std::map<std::string, Cap> DivideBudget(const Budget& budget, const std::map<std::string, LocalDemand>& pods);

// Estimates from a pod's measured use how much CPU it would use without its cap.
class DemandEstimator {
 public:
  // `throttled` is the fraction of throttled CFS periods. `cap` was in force while it and `use` were measured.
  Quantity Next(Quantity use, double throttled, const std::optional<Quantity>& cap, Quantity most);

 private:
  std::optional<Quantity> last_;
  bool was_throttled_at_cap_ = false;
};

}  // namespace nodeledger
