#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "accounting/ledger.h"
#include "reporters/exposition.h"
#include "reporters/topology/keeper.h"

namespace nodeledger {

// What the agent knows about itself.
struct AgentFigures {
  std::uint64_t scans = 0;
  Duration last_scan{};
  Duration last_usage_pass{};
  std::optional<PublishStatus> publishing;
  std::optional<WriteStatus> reporting;
};

// Every series comes from this Ledger alone, so a pod's go when it does. `ledger` is null before the first scan.
void AddNodeMetrics(const Ledger* ledger, const AgentFigures& agent, bool with_pods, Exposition& out);

}  // namespace nodeledger
