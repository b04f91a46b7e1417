#include "accounting/kubelet/admission/admit.h"

#include "accounting/kubelet/admission/placement.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {

void CheckNodeTotal(const NodeState& node, const Pod& pod, const Audience& audience, Fit& fit) {
  if (!node.allocatable)
    return fit.MarkUnknown("the node's total is unknown: " + audience.DescribeFault(node.allocatable.error()));
  ResourceList asked = EffectiveResources(pod).requests;
  asked["pods"] = Quantity::Units(1);
  for (const auto& [name, amount] : asked) {
    const Quantity allocatable = node.allocatable->OrZero(name);
    Quantity left = allocatable;
    HeldAmounts holders;
    for (const Resident& other : node.pods) {
      if (!other.requests) continue;
      holders.emplace_back(name == "pods" ? amount : other.requests->OrZero(name), &other);
      left = Remainder(left, holders.back().first);
    }
    if (amount <= left) continue;
    fit.Refuse(Fit::RefusedBy::kNodeTotal, "it requests " + amount.ToString() + " of " + name +
                                               ", and the node as a whole has " + left.ToString() + " left of " +
                                               allocatable.ToString() + audience.ListHolders(std::move(holders)));
  }
}

Admission Admit(const NodeState& node, const Pod& pod, const Audience& audience) {
  auto [fit, managers] = Place(node, pod, audience);
  CheckNodeTotal(node, pod, audience, fit);
  if (fit.verdict != Fit::Verdict::kFits) return {std::move(fit)};
  NodeState next{std::move(managers).value(), node.allocatable, node.pods};
  next.pods.push_back({pod.name, pod.name.ns + '/' + pod.name.name,
                       PodAllocation(fit.placement.begin(), fit.placement.end()), EffectiveResources(pod).requests});
  return {std::move(fit), std::move(next)};
}

}  // namespace nodeledger
