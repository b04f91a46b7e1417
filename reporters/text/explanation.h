#pragma once

#include "accounting/ledger.h"
#include "reporters/text/table.h"

namespace nodeledger {

// What is known about one pod. When run off the pod's node, we know only what the published objects say.
struct PodFacts {
  const Pod& pod;
  const Ledger& ledger;             // for its quotas
  const PodEntry* entry = nullptr;  // null unless the pod is on this node
  std::optional<Managers> managers;
  Use use;
  PodEnforcement enforcement;
};

std::string ExplainPod(const PodFacts& facts, const TextStyle& style);

}  // namespace nodeledger
