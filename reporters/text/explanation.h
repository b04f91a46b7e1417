#pragma once

#include "accounting/ledger.h"
#include "reporters/text/table.h"

namespace nodeledger {

// What is known of one pod. Away from its node, that is only what the published objects have.
struct PodFacts {
  const Pod& pod;
  const Ledger& ledger;             // for its quotas
  const PodEntry* entry = nullptr;  // null unless it is on this node
  std::optional<Managers> managers;
  Use use;
  PodEnforcement enforcement;
};

std::string ExplainPod(const PodFacts& facts, const TextStyle& style);

}  // namespace nodeledger
