#include "accounting/quota/quota_ledger.h"

#include <algorithm>
#include <set>
#include <utility>

namespace nodeledger {
namespace {

const std::string& IdOf(const QuotaEntry& entry) { return entry.source->id; }

// The pod's charge for a key is the quota's use with only this pod, minus its use with no pods.
std::map<std::string, Quantity> ChargesIn(const QuotaSystem& system, std::size_t quota, const QuotaEntry& entry,
                                          const Tally& pod) {
  std::map<std::string, Quantity> by_key;
  for (const auto& [key, figures] : entry.resources) {
    const std::optional<Quantity> with = system.OwnCharge(quota, pod, key);
    const std::optional<Quantity> without = system.OwnCharge(quota, {}, key);
    if (with && without && system.Enforces(key)) by_key.emplace(key, *with - *without);
  }
  return by_key;
}

class QuotaCalculator {
 public:
  QuotaCalculator(QuotaSystem& system, const QuotaInputs& inputs)
      : system_(system), quotas_(system.quotas()), tallies_(quotas_.size(), {.known = inputs.pods.has_value()}) {
    for (const Quota& quota : quotas_)
      entries_.push_back({&quota, quota.parent ? &quotas_[*quota.parent] : nullptr, &system});
  }

  void Charge(const PodCharges& pods, WallTime now) {
    std::vector<std::size_t> bound;
    for (const auto& pod : pods) {
      bound.clear();
      system_.Bind(*pod, bound);
      for (const std::size_t quota : bound) Charge(*pod, quota, now);
    }
  }

  std::vector<Tally> Finish(QuotaLedger& ledger) && {
    TreeFigures figures = EvaluateTree(
        quotas_,
        [this](std::size_t quota, std::string_view key) { return system_.OwnUse(quota, tallies_[quota], key); },
        [this](std::string_view key) { return system_.UmbrellaOf(key); });
    for (std::size_t i = 0; i < quotas_.size(); ++i) Record(i, std::exchange(figures.quotas[i], {}), ledger.findings);
    const auto shares = system_.FairShares();
    for (std::size_t i = 0; i < shares.size(); ++i) {
      entries_[i].fair_shares = shares[i];
      for (const auto& [key, share] : shares[i]) entries_[i].resources.try_emplace(key);
    }
    overflowed_.insert(figures.overflowed.begin(), figures.overflowed.end());
    for (const std::size_t quota : overflowed_) {
      ledger.findings.push_back(
          {Severity::kError, "overflow", quotas_[quota].id,
           std::string(QuantityOverflow().what()) + ", so the figures that depend on it are unknown"});
    }
    Append(ledger.findings, system_.Review(tallies_));
    std::ranges::move(entries_, std::back_inserter(ledger.entries));
    return std::move(tallies_);
  }

 private:
  void Charge(const PodCharge& pod, std::size_t quota, WallTime now) {
    Tally& tally = tallies_[quota];
    ++tally.stored_pods;
    try {
      system_.Observe(pod, quota);
      if (!pod.IsCharged(now) || !system_.Charges(pod)) return;
      ++tally.charged_pods;
      pod.requests.AddTo(tally.cost.requests);
      pod.limits.AddTo(tally.cost.limits);
      if (!pod.rare_if_any) return;
      tally.resize_excess.requests += pod.rare().resize_excess.requests;
      tally.resize_excess.limits += pod.rare().resize_excess.limits;
    } catch (const QuantityOverflow&) {
      tally.known = false;
      overflowed_.insert(quota);
    }
  }

  void Record(std::size_t quota, const FiguresByKey& figures, Findings& findings) {
    const auto amount = [](const std::optional<Bound>& bound) {
      return bound ? std::optional(bound->amount) : std::nullopt;
    };
    const auto source = [this](const std::optional<Bound>& bound) { return bound ? &quotas_[bound->quota] : nullptr; };
    KeyFinding excess(system_.SeverityOfExcess().value_or(Severity::kError), "exceeds-ancestor", quotas_[quota].id);
    for (const auto& [key, figure] : figures) {
      if (!system_.HasKey(quota, key)) continue;
      const std::optional<Bound>& bound = figure.available ? figure.available : figure.allocatable;
      const std::optional<Bound>& above = figure.smallest_ancestor;
      const bool is_own = figure.capacity && (!above || *figure.capacity <= above->amount);
      const std::optional<Bound> ceiling = is_own ? Bound{*figure.capacity, quota} : above;
      entries_[quota].resources[key] = {.capacity = figure.capacity,
                                        .allocatable = amount(figure.allocatable),
                                        .used = figure.used,
                                        .available = amount(figure.available),
                                        .ceiling = amount(ceiling),
                                        .bound_by = source(bound),
                                        .ceiling_source = source(ceiling)};
      if (!figure.capacity || is_own || !system_.SeverityOfExcess()) continue;
      excess.Add(key, "it declares " + figure.capacity->ToString() + ", but " + quotas_[above->quota].id + " allows " +
                          above->amount.ToString());
    }
    excess.AppendTo(findings);
  }

  QuotaSystem& system_;
  const std::vector<Quota>& quotas_;

  std::vector<Tally> tallies_;
  std::vector<QuotaEntry> entries_;
  std::set<std::size_t> overflowed_;
};

// Expects the ledger's entries to be sorted by id, and leaves them sorted.
void AddMalformed(const std::vector<MalformedQuota>& malformed, QuotaLedger& ledger) {
  for (const MalformedQuota& quota : malformed) {
    const Owner& owner = quota.identity.owner;
    const auto is_another_objects = [&](std::size_t entry) {
      const Owner& other = ledger.entries[entry].source->owner;
      return other.kind == owner.kind && other.uid != owner.uid;
    };
    Quota identity = quota.identity;
    if (const auto entry = ledger.IndexOf(identity.id); entry && is_another_objects(*entry))
      identity.id = quota.qualified_id;
    identity.is_unreadable = true;
    ledger.findings.push_back({Severity::kError, "invalid-object", identity.id, quota.problem});
    if (!ledger.IndexOf(identity.id)) ledger.unreadable.push_back(std::make_unique<const Quota>(std::move(identity)));
  }
  for (const auto& quota : ledger.unreadable) ledger.entries.push_back({quota.get()});
  if (!ledger.unreadable.empty()) std::ranges::sort(ledger.entries, {}, IdOf);
}

}  // namespace

std::optional<std::size_t> QuotaLedger::IndexOf(const std::string& id) const {
  const auto entry = std::ranges::lower_bound(entries, id, {}, IdOf);
  return entry != entries.end() && entry->source->id == id ? std::optional<std::size_t>(entry - entries.begin())
                                                           : std::nullopt;
}

void QuotaLedger::QuotasOf(const PodCharge& pod, std::vector<std::size_t>& found) const {
  found.clear();
  std::vector<std::size_t> bound;
  for (const auto& [model, places, tallies] : systems) {
    bound.clear();
    model->Bind(pod, bound);
    for (const std::size_t direct : bound) {
      for (std::optional at = direct; at; at = model->quotas()[*at].parent) found.push_back(places[*at]);
    }
  }
}

std::vector<QuotaCharges> QuotaLedger::ChargesOf(const PodCharge& pod, const ResourceList& claimed) const {
  const Tally alone{
      .cost = {pod.requests.Unpack(), pod.limits.Unpack()}, .charged_pods = 1, .stored_pods = 1, .claimed = claimed};
  std::vector<QuotaCharges> charges;
  for (const LedgerSystem& system : systems) {
    std::vector<std::size_t> bound;
    system.model->Bind(pod, bound);
    for (const std::size_t direct : bound) {
      for (std::optional at = direct; at; at = system.model->quotas()[*at].parent) {
        const QuotaEntry& entry = entries[system.entries[*at]];
        charges.push_back({&system, *at, &entry, at == direct, ChargesIn(*system.model, *at, entry, alone)});
      }
    }
  }
  return charges;
}

std::vector<Use> QuotaLedger::Requested() const {
  std::vector<Use> requested(entries.size(), Use::Zero());
  for (const LedgerSystem& system : systems) {
    const std::vector<std::size_t> order = TopDownOrder(system.model->quotas());
    std::for_each(order.rbegin(), order.rend(), [&](std::size_t quota) {
      const auto own = [&](const char* resource) { return system.tallies[quota].Requested(resource); };
      Use& sum = requested[system.entries[quota]];
      sum = sum + Use{own(kCpu), own(kMemory)};
      if (const auto parent = system.model->quotas()[quota].parent)
        requested[system.entries[*parent]] = requested[system.entries[*parent]] + sum;
    });
  }
  return requested;
}

QuotaLedger ComputeQuotas(const QuotaInputs& inputs, WallTime now, const std::vector<MalformedQuota>& malformed) {
  QuotaLedger ledger;
  for (const QuotaSystemFactory make_system : inputs.systems) {
    std::unique_ptr<QuotaSystem> system = make_system(inputs);
    if (system->quotas().empty() && !system->AdmitsWithoutQuotas()) {
      Append(ledger.findings, system->Review({}));
      continue;
    }
    system->Begin(now);
    QuotaCalculator calculator(*system, inputs);
    if (inputs.pods && !system->quotas().empty()) calculator.Charge(*inputs.pods, now);
    std::vector<Tally> tallies = std::move(calculator).Finish(ledger);
    ledger.systems.push_back({std::move(system), {}, std::move(tallies)});
  }
  std::ranges::sort(ledger.entries, {}, IdOf);
  AddMalformed(malformed, ledger);
  std::ranges::sort(ledger.findings);
  for (auto& [model, places, tallies] : ledger.systems) {
    for (const Quota& quota : model->quotas()) places.push_back(ledger.IndexOf(quota.id).value());
  }
  return ledger;
}

}  // namespace nodeledger
