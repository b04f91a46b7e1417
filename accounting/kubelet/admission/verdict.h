#pragma once

#include <string>
#include <utility>
#include <vector>

#include "accounting/kubelet/state.h"

namespace nodeledger {

// The reason of the Event that explains why the kubelet rejected a pod.
inline constexpr const char* kAdmissionExplained = "AdmissionExplained";

// Whether one more pod would be admitted on a node now.
struct Fit {
  enum class Verdict { kFits, kRefused, kUnknown };
  enum class RefusedBy {
    kNone,
    kScheduling,
    kNodePressure,
    kManagers,
    kNodeTotal,
    kClaims,
    kQuota,
    kQueue,
    kApiServer
  };

  Verdict verdict = Verdict::kFits;
  RefusedBy refused_by = RefusedBy::kNone;  // the first check that refused; a node's run in the enum's order
  std::vector<std::string> reasons;         // why refused or unknown; a leading space marks a line of detail
  std::vector<std::pair<std::string, Allocation>> placement;  // as in PodAllocation; only if the managers admit the pod
  std::string summary;  // the first reason without the node's own figures, so that like nodes can be summed up
  std::uint64_t search_steps = 0;  // see Effort

  [[nodiscard]] bool Fits() const { return verdict == Verdict::kFits; }

  // `brief` is the summary, if that differs from `reason`.
  void Refuse(RefusedBy by, std::string reason, const std::string& brief = "") {
    if (verdict != Verdict::kRefused)
      *this = {Verdict::kRefused, by, {}, std::move(placement), brief.empty() ? reason : brief};
    reasons.push_back(std::move(reason));
  }

  // A refusal stays a refusal, whatever else is unknown.
  void MarkUnknown(std::string reason, const std::string& brief = "") {
    if (verdict == Verdict::kRefused) return;
    if (std::exchange(verdict, Verdict::kUnknown) == Verdict::kFits) summary = brief.empty() ? reason : brief;
    reasons.push_back(std::move(reason));
  }

  // Adds the outcome of a later check.
  void Add(const Fit& later) {
    for (const std::string& reason : later.reasons) {
      if (later.verdict == Verdict::kRefused) {
        Refuse(later.refused_by, reason, later.summary);
      } else {
        MarkUnknown(reason, later.summary);
      }
    }
  }
};

}  // namespace nodeledger
