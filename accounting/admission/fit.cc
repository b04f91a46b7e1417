#include "accounting/admission/fit.h"

#include <algorithm>

#include "accounting/admission/placement.h"
#include "accounting/pod_cost.h"

namespace nodeledger {
namespace {

void Refuse(Fit& fit, Fit::Judge judge, std::string reason) {
  if (fit.verdict != Fit::Verdict::kRefused) fit = {Fit::Verdict::kRefused, judge, {}, fit.placement};
  fit.reasons.push_back(std::move(reason));
}

// A refusal is sure whatever else is unknown.
void Doubt(Fit& fit, std::string reason) {
  if (fit.verdict == Fit::Verdict::kRefused) return;
  fit.verdict = Fit::Verdict::kUnknown;
  fit.reasons.push_back(std::move(reason));
}

void CheckNodeTotal(const Ledger& ledger, const Pod& pod, const Audience& audience, Fit& fit) {
  const Snapshot& snapshot = *ledger.snapshot;
  if (!snapshot.node || !snapshot.pods)
    return Doubt(fit, "the node's total is unknown: " +
                          audience.DescribeFault(snapshot.node ? snapshot.pods.error() : snapshot.node.error()));
  ResourceList asked = EffectiveResources(pod).requests;
  asked["pods"] = Quantity::Units(1);
  for (const auto& [name, amount] : asked) {
    const Quantity allocatable = snapshot.node->allocatable.OrZero(name);
    Quantity left = allocatable;
    HeldAmounts holders;
    for (const PodEntry& other : ledger.pods) {
      if (!other.effective || HasEnded(other.pod->phase)) continue;
      holders.emplace_back(name == "pods" ? amount : other.effective->requests.OrZero(name), &other);
      left = Remainder(left, holders.back().first);
    }
    if (amount <= left) continue;
    Refuse(fit, Fit::Judge::kNodeTotal,
           "it requests " + amount.ToString() + " of " + name + ", and the node as a whole has " + left.ToString() +
               " left of " + allocatable.ToString() + audience.ListHolders(std::move(holders)));
  }
}

void CheckQuota(const QuotaEntry& quota, const std::map<std::string, Quantity>& charges, const Pod& pod, Fit& fit) {
  const std::string& id = quota.source->id;
  for (const auto& [key, charge] : charges) {
    const QuotaResource& figures = quota.resources.at(key);
    if (charge.IsZero() || !figures.allocatable) continue;
    if (charge > figures.available.value_or(*figures.allocatable)) {
      Refuse(fit, Fit::Judge::kQuota,
             "it would be charged " + charge.ToString() + " of " + key + " in " + id + ", which has " +
                 figures.available.value_or(*figures.allocatable).ToString() + " available" +
                 (figures.bound_by == quota.source ? "" : " under " + figures.bound_by->id));
    } else if (!figures.available) {
      Doubt(fit, "the use of " + key + " in " + id + " is unknown");
    }
  }
  if (quota.source->kind == "ElasticQuota") return;
  for (const std::string& key : OmittedQuotaKeys(pod)) {
    if (quota.source->capacity.Find(key))
      Refuse(fit, Fit::Judge::kQuota, id + " bounds " + key + ", so every container must set that");
  }
}

// A refusal is sure only if it also holds without the pods that may have ended.
Fit PlaceBesideUnknownPhases(const Ledger& ledger, const Pod& pod, const Audience& audience) {
  Fit fit = Place(ledger, pod, audience);
  if (fit.verdict != Fit::Verdict::kRefused || std::ranges::none_of(ledger.holdings, &Holding::may_have_ended))
    return fit;
  const Ledger emptier = BuildLedger(ledger.snapshot, {.release_if_may_have_ended = true});
  if (Place(emptier, pod, audience).verdict == Fit::Verdict::kRefused) return fit;
  fit.reasons.emplace_back(
      "but some pods in its way may have finished: their phases are unknown, and no container of theirs is seen "
      "running");
  return {.verdict = Fit::Verdict::kUnknown, .reasons = std::move(fit.reasons)};
}

}  // namespace

Fit FitOnNode(const Ledger& ledger, const Pod& pod, const Audience& audience) {
  Fit fit = PlaceBesideUnknownPhases(ledger, pod, audience);
  CheckNodeTotal(ledger, pod, audience, fit);
  return fit;
}

Fit FitPod(const Ledger& ledger, const Pod& pod) {
  Fit fit = FitOnNode(ledger, pod, Audience::Operator());
  if (const std::string error = ledger.ErrorOf("quotas"); !error.empty())
    Doubt(fit, "its quotas are unknown: " + error);
  for (const QuotaCharges& charged : ledger.quotas.ChargesOf(ChargeOf(pod))) {
    if (charged.is_direct) CheckQuota(*charged.quota, charged.by_key, pod, fit);
  }
  return fit;
}

}  // namespace nodeledger
