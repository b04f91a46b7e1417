#pragma once

#include <functional>

#include "accounting/ledger.h"
#include "accounting/signals/write_allowance.h"
#include "reporters/events.h"

namespace nodeledger {

// Explains each pod that the kubelet refuses while the state that caused it is still there. For one thread.
class RefusalEvents {
 public:
  // Those for refusals that are new since the last call. A Deployment can make several such pods a second, so there are
  // at most five at once, and then one a minute.
  std::vector<Event> Observe(const Ledger& ledger, const std::function<std::shared_ptr<const Ledger>()>& with_pods);

 private:
  std::optional<std::set<std::string>> known_;  // UIDs; empty until pods have been seen
  WriteAllowance allowance_{std::chrono::minutes(1)};
};

}  // namespace nodeledger
