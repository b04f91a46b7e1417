#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "accounting/ledger.h"
#include "reporters/exposition.h"
#include "reporters/topology/publish_status.h"

namespace nodeledger {

struct ScanFigures {
  struct Scan {
    Duration took{};
    Duration since_previous{};
  };

  WallTime started;
  std::uint64_t count = 0;
  std::uint64_t failures = 0;
  FailedCalls failed_calls;
  Duration last_took{};
  std::map<Trigger, Scan> last_by_trigger;
};

// What the agent knows about itself.
struct AgentFigures {
  ScanFigures scanning;
  Duration last_usage_pass{};
  std::optional<PublishStatus> publishing;
  std::optional<WriteStatus> reporting;
  std::optional<std::uint64_t> event_failures;
};

// The smallest thing that has series of its own.
enum class MetricsDetail { kNode, kPod, kContainer };

// Every series comes from this Ledger alone, so a pod's go when it ends. `ledger` is null before the first scan.
void AddNodeMetrics(const Ledger* ledger, const AgentFigures& agent, MetricsDetail detail, Exposition& out);

}  // namespace nodeledger
