#include "accounting/quota/quota_ledger.h"

#include <set>

namespace nodeledger {
namespace {

class Reckoning {
 public:
  Reckoning(QuotaSystem& system, const QuotaInputs& inputs, const QuotaMeasurements& measurements)
      : system_(system),
        quotas_(system.quotas()),
        measurements_(measurements),
        tallies_(quotas_.size(), {.known = inputs.pods.has_value()}) {
    Use nothing_yet;
    if (inputs.pods && !measurements.nodes.empty()) nothing_yet = Use::Zero();
    if (!measurements.has_rates) nothing_yet.cpu.reset();
    for (const Quota& quota : quotas_) {
      entries_.push_back({.id = quota.id,
                          .kind = quota.kind,
                          .ns = quota.ns,
                          .name = quota.name,
                          .parent = quota.parent ? quotas_[*quota.parent].id : "",
                          .usage = nothing_yet,
                          .measured_nodes = measurements.nodes});
    }
  }

  void Charge(const std::vector<PodCharge>& pods, WallTime now) {
    std::vector<std::size_t> bound;
    for (const PodCharge& pod : pods) {
      bound.clear();
      system_.Bind(pod, bound);
      for (const std::size_t quota : bound) Charge(pod, quota, now);
    }
  }

  void Finish(QuotaLedger& ledger) && {
    RollUpUsage();
    const TreeFigures figures = EvaluateTree(quotas_, [this](std::size_t quota, std::string_view key) {
      return system_.OwnUse(quota, tallies_[quota], key);
    });
    for (std::size_t i = 0; i < quotas_.size(); ++i) Record(i, figures.quotas[i], ledger.findings);
    const auto shares = system_.FairShares();
    for (std::size_t i = 0; i < shares.size(); ++i) {
      for (const auto& [key, share] : shares[i]) entries_[i].resources[key].fair_share = share;
    }
    overflowed_.insert(figures.overflowed.begin(), figures.overflowed.end());
    for (const std::size_t quota : overflowed_) {
      ledger.findings.push_back(
          {Severity::kError, "overflow", quotas_[quota].id,
           std::string(QuantityOverflow().what()) + ", so the figures that depend on it are unknown"});
    }
    Append(ledger.findings, system_.Review(tallies_));
    std::ranges::move(entries_, std::back_inserter(ledger.entries));
  }

 private:
  void Charge(const PodCharge& pod, std::size_t quota, WallTime now) {
    if (const auto measured = measurements_.pods.find(pod.name); measured != measurements_.pods.end()) {
      entries_[quota].usage = entries_[quota].usage + measured->second;
      ++entries_[quota].measured_pods;
    }
    Tally& tally = tallies_[quota];
    ++tally.stored_pods;
    try {
      system_.Observe(pod, quota);
      if (!pod.IsCharged(now)) return;
      ++tally.charged_pods;
      tally.cost.requests += pod.cost.requests;
      tally.cost.limits += pod.cost.limits;
    } catch (const QuantityOverflow&) {
      tally.known = false;
      overflowed_.insert(quota);
    }
  }

  void RollUpUsage() {
    const std::vector<std::size_t> order = TopDownOrder(quotas_);
    std::for_each(order.rbegin(), order.rend(), [this](std::size_t quota) {
      const auto parent = quotas_[quota].parent;
      if (!parent) return;
      entries_[*parent].usage = entries_[*parent].usage + entries_[quota].usage;
      entries_[*parent].measured_pods += entries_[quota].measured_pods;
    });
  }

  void Record(std::size_t quota, const FiguresByKey& figures, Findings& findings) {
    const auto amount = [](const std::optional<Bound>& bound) {
      return bound ? std::optional(bound->amount) : std::nullopt;
    };
    KeyFinding excess(Severity::kError, "exceeds-ancestor", quotas_[quota].id);
    for (const auto& [key, figure] : figures) {
      const std::optional<Bound>& bound = figure.available ? figure.available : figure.allocatable;
      entries_[quota].resources[key] = {.capacity = figure.capacity,
                                        .allocatable = amount(figure.allocatable),
                                        .used = figure.used,
                                        .available = amount(figure.available),
                                        .bound_by = bound ? quotas_[bound->quota].id : ""};
      const std::optional<Bound>& above = figure.smallest_ancestor;
      if (!figure.capacity || !above || *figure.capacity <= above->amount) continue;
      excess.Add(key, "it declares " + figure.capacity->ToString() + ", but " + quotas_[above->quota].id + " allows " +
                          above->amount.ToString());
    }
    excess.AppendTo(findings);
  }

  QuotaSystem& system_;
  const std::vector<Quota>& quotas_;
  const QuotaMeasurements& measurements_;
  std::vector<Tally> tallies_;
  std::vector<QuotaEntry> entries_;
  std::set<std::size_t> overflowed_;
};

}  // namespace

std::vector<std::string> QuotaLedger::QuotasOf(const PodCharge& pod) const {
  std::vector<std::string> ids;
  for (const auto& system : systems) {
    std::vector<std::size_t> bound;
    system->Bind(pod, bound);
    for (const std::size_t direct : bound) {
      for (std::optional at = direct; at; at = system->quotas()[*at].parent) ids.push_back(system->quotas()[*at].id);
    }
  }
  return ids;
}

QuotaLedger ComputeQuotas(const QuotaInputs& inputs, WallTime now, const QuotaMeasurements& measurements) {
  QuotaLedger ledger;
  for (const auto read : {ReadResourceQuotas, ReadKoordinatorQuotas, ReadPluginQuotas, ReadTenants}) {
    std::unique_ptr<QuotaSystem> system = read(inputs);
    if (system->quotas().empty()) continue;
    Reckoning reckoning(*system, inputs, measurements);
    if (inputs.pods) reckoning.Charge(*inputs.pods, now);
    std::move(reckoning).Finish(ledger);
    ledger.systems.push_back(std::move(system));
  }
  std::ranges::sort(ledger.entries, {}, &QuotaEntry::id);
  std::ranges::sort(ledger.findings);
  return ledger;
}

}  // namespace nodeledger
