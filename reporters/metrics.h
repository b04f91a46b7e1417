#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "accounting/ledger.h"
#include "reporters/topology/keeper.h"

namespace nodeledger {

// What the agent knows about itself.
struct AgentFigures {
  std::string version;
  bool ready = false;
  std::uint64_t scans = 0;
  Duration last_scan{};
  Duration last_usage_pass{};
  std::optional<PublishStatus> publishing;
};

// Prometheus' text format. Every series comes from this Ledger alone, so a pod's go when it does, and an unknown
// figure has none. `ledger` is null before the first scan.
std::string RenderMetrics(const Ledger* ledger, const AgentFigures& agent, bool with_pods);

}  // namespace nodeledger
