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

void CheckNodeTotal(const Ledger& ledger, const Pod& pod, Fit& fit) {
  const Snapshot& snapshot = *ledger.snapshot;
  if (!snapshot.node || !snapshot.pods)
    return Doubt(fit,
                 "the node's total is unknown: " + (snapshot.node ? snapshot.pods.error() : snapshot.node.error()));
  ResourceList asked = EffectiveResources(pod).requests;
  asked["pods"] = Quantity::Units(1);
  for (const auto& [name, amount] : asked) {
    const Quantity allocatable = snapshot.node->allocatable.OrZero(name);
    Quantity left = allocatable;
    std::vector<std::pair<Quantity, std::string>> holders;
    for (const PodEntry& other : ledger.pods) {
      if (!other.effective || HasEnded(other.pod->phase)) continue;
      holders.emplace_back(name == "pods" ? amount : other.effective->requests.OrZero(name), other.Label());
      left = Remainder(left, holders.back().first);
    }
    if (amount <= left) continue;
    Refuse(fit, Fit::Judge::kNodeTotal,
           "it requests " + amount.ToString() + " of " + name + ", and the node as a whole has " + left.ToString() +
               " left of " + allocatable.ToString() + ListHolders(std::move(holders)));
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

}  // namespace

Fit FitOnNode(const Ledger& ledger, const Pod& pod) {
  Fit fit = Place(ledger, pod);
  CheckNodeTotal(ledger, pod, fit);
  return fit;
}

Fit FitPod(const Ledger& ledger, const Pod& pod) {
  Fit fit = FitOnNode(ledger, pod);
  if (const std::string error = ledger.ErrorOf("quotas"); !error.empty())
    Doubt(fit, "its quotas are unknown: " + error);
  for (const QuotaCharges& charged : ledger.quotas.ChargesOf(ChargeOf(pod))) {
    if (charged.is_direct) CheckQuota(*charged.quota, charged.by_key, pod, fit);
  }
  return fit;
}

}  // namespace nodeledger
