#include "accounting/quota/admission.h"

#include <algorithm>

#include "accounting/pods/pod_cost.h"

namespace nodeledger {

bool QuotaRoom::LowerCount(Quantity available, Quantity each) {
  if (each.IsZero()) return false;
  const auto most = static_cast<std::size_t>(std::clamp<Int128>(available.nanos() / each.nanos(), 0, INT64_MAX));
  if (count && *count <= most) return false;
  count = most;
  next = {};
  return true;
}

void QuotaRoom::WaitBeyond(Quantity available, Quantity each, const std::string& reason) {
  if (LowerCount(available, each))
    next.Refuse(Fit::RefusedBy::kQueue, "the next would wait " + reason, "it would wait in its queue");
}

std::string Applicant::DescribeNeed(const std::string& resource) const {
  const Quantity need = together.OrZero(resource);
  return need.ToString() + " of " + resource + (need == each.OrZero(resource) ? "" : " for its pods together");
}

Applicant ApplicantOf(const Pod& pod, const Constraints& constraints) {
  ResourceList each = EffectiveResources(pod).requests;
  each[kPodSlots] = Quantity::Units(1);
  return {pod, constraints, each, each};
}

}  // namespace nodeledger
