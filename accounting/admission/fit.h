#pragma once

#include "accounting/admission/audience.h"
#include "accounting/ledger.h"

namespace nodeledger {

// Whether one more pod would be admitted on this node now.
struct Fit {
  enum class Verdict { kFits, kRefused, kUnknown };
  enum class Judge { kNone, kManagers, kNodeTotal, kQuota };

  Verdict verdict = Verdict::kFits;
  Judge refused_by = Judge::kNone;   // the first, in the order of the enum
  std::vector<std::string> reasons;  // for a refusal, or for not knowing. One that starts with a space adds detail
  std::vector<std::pair<std::string, Allocation>> placement;  // by container; only if the managers admit it
};

// The kubelet's managers and the node's total, but no quota. The pod itself holds nothing in the Ledger.
Fit FitOnNode(const Ledger& ledger, const Pod& pod, const Audience& audience);

// Those, and the quotas that it would be charged to. The reasons are for an operator.
Fit FitPod(const Ledger& ledger, const Pod& pod);

}  // namespace nodeledger
