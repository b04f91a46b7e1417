#pragma once

#include "accounting/ledger.h"
#include "reporters/text/quotas_view.h"
#include "reporters/text/table.h"

namespace nodeledger {

// What is known about one pod. Off the pod's node, we know only what the published objects say.
struct PodFacts {
  const Pod& pod;
  const Ledger& of_node;    // has the pod's entry, if it is on a node
  const Ledger& of_quotas;  // may be the same
  std::optional<Managers> managers;
  std::string why_holdings_are_unknown;
  bool is_measured_here = false;
  std::string refusal;            // why the kubelet refused the pod, if it did
  std::string scheduler_message;  // for a pod that is on no node
  std::string fit;                // the nodes' rendered verdicts, for a pod that is on no node
  QuotaLines published_quotas;    // of the pod's namespace; used for those that `of_quotas` lacks
};

std::string ExplainPod(const PodFacts& facts, const TextStyle& style);

}  // namespace nodeledger
