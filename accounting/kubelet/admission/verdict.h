#pragma once

#include <string>
#include <utility>
#include <vector>

#include "accounting/kubelet/state.h"

namespace nodeledger {

// Whether one more pod would be admitted on a node now.
struct Fit {
  enum class Verdict { kFits, kRefused, kUnknown };
  enum class RefusedBy { kNone, kManagers, kNodeTotal, kQuota };

  Verdict verdict = Verdict::kFits;
  RefusedBy refused_by = RefusedBy::kNone;  // the first check that refused; they run in the enum's order
  std::vector<std::string> reasons;         // why refused or unknown; a leading space marks a line of detail
  std::vector<std::pair<std::string, Allocation>> placement;  // by container; only if the managers admit the pod

  void Refuse(RefusedBy by, std::string reason) {
    if (verdict != Verdict::kRefused) *this = {Verdict::kRefused, by, {}, placement};
    reasons.push_back(std::move(reason));
  }

  // A refusal stays a refusal, whatever else is unknown.
  void MarkUnknown(std::string reason) {
    if (verdict == Verdict::kRefused) return;
    verdict = Verdict::kUnknown;
    reasons.push_back(std::move(reason));
  }
};

}  // namespace nodeledger
