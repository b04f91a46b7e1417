#pragma once

#include "accounting/cluster/scheduling.h"

namespace nodeledger {

// What a pod's quotas say to copies of it. The count is empty if no quota limits it.
struct QuotaRoom {
  Fit first;
  std::optional<std::size_t> count;
  Fit next;
  Constraints added;  // what admission adds to the pod's node selector and tolerations, and what was not judged

  // The pod is accepted, but does not start now. `reason` follows "it would wait".
  void Wait(const std::string& reason) {
    first.Refuse(Fit::RefusedBy::kQueue, "it would wait " + reason, "it would wait in its queue");
  }

  // Lowers the count to as many as `available` has room for. If it did, it returns true and clears `next`, to which the
  // caller adds why one more does not fit.
  [[nodiscard]] bool LowerCount(Quantity available, Quantity each);
  // Like LowerCount. `reason` is why one more would wait.
  void WaitBeyond(Quantity available, Quantity each, const std::string& reason);
};

// A new pod's mark, among its quota labels, that its queue admits the pods of its workload together. The value is
// kAllPods, or kSomePods if fewer may do.
inline constexpr const char* kGangMark = "nodeledger.io/gang";
inline constexpr const char* kAllPods = "all";
inline constexpr const char* kSomePods = "some";

// A pod that asks to be admitted.
struct Applicant {
  const Pod& pod;
  const Constraints& constraints;
  ResourceList each;             // its requests, and one of "pods"
  ResourceList together;         // the same for all the pods that must be admitted with it
  bool has_unlike_pods = false;  // those are made from several templates

  // Such as "8 of cpu for its pods together".
  [[nodiscard]] std::string DescribeNeed(const std::string& resource) const;
};

// For a pod that is admitted by itself.
Applicant ApplicantOf(const Pod& pod, const Constraints& constraints);

}  // namespace nodeledger
