#pragma once

#include <map>

#include "accounting/enforcement/budget.h"

namespace nodeledger {

struct LocalDemand {
  Quantity request;
  Quantity demand;
  Quantity most;  // what its own limit and the node let it use
};

struct Cap {
  Quantity cpu;
  std::string quota;  // the id of the one whose ceiling is the cause

  bool operator==(const Cap&) const = default;
};

// Divides a node's slices again by its pods' present demand. Both maps are by UID; a pod without a demand is passed
// over. A pod's cap is what it would get if it wanted its most. So it does not depend on the pod's own estimate, which
// the cap itself disturbs, and a pod below its due is never held back.
std::map<std::string, Cap> DivideBudget(const Budget& budget, const std::map<std::string, LocalDemand>& pods);

// Tells what a pod would use from what it does use.
class DemandEstimator {
 public:
  // `cap` was in force while `use` and the share of `throttled` periods were measured.
  Quantity Next(Quantity use, double throttled, const std::optional<Quantity>& cap, Quantity most);

 private:
  std::optional<Quantity> last_;
  bool was_held_ = false;
};

}  // namespace nodeledger
