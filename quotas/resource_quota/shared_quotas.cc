#include "quotas/resource_quota/shared_quotas.h"

#include <algorithm>

#include "accounting/quota/admission.h"
#include "quotas/resource_quota/keys.h"
#include "quotas/systems.h"

namespace nodeledger {

SharedQuotas::Members SharedQuotas::Select(const std::vector<NamespaceSelector>& selectors, const Members& published) {
  if (!index_) index_.emplace(inputs_.namespaces);
  Members members;
  for (const NamespaceSelector& selector : selectors) {
    for (const std::string& ns : index_->SelectedBy(selector)) members[ns];
    for (const auto& [ns, used] : published) {
      if (selector.Selects(ns, inputs_.namespaces) != false) members[ns] = used;
    }
  }
  return members;
}

void SharedQuotas::AddShared(const std::string& kind, const Owner& owner, ResourceQuota spec, const Members& members,
                             std::vector<NamespaceSelector> selectors) {
  const std::size_t whole = quotas().size();
  Quota& quota = AddQuota(kind, "", spec.name);
  quota.owner = owner;
  quota.capacity = spec.hard;
  places_.push_back({shared_.size(), spec.published_used});
  for (const auto& [ns, used] : members) {
    parts_by_namespace_[ns].push_back(AddPart(whole, ns));
    places_.push_back({shared_.size(), used});
  }
  shared_.push_back({whole, std::move(spec), std::move(selectors)});
}

void SharedQuotas::Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const {
  const auto parts = parts_by_namespace_.find(*pod.ns);
  if (parts == parts_by_namespace_.end()) return;
  for (const std::size_t part : parts->second) {
    if (IsInScope(shared_[places_[part].shared].spec, pod)) bound.push_back(part);
  }
}

std::optional<Quantity> SharedQuotas::OwnCharge(std::size_t quota, const Tally& tally, std::string_view key) const {
  const Place& place = places_[quota];
  return ChargeIn(shared_[place.shared].spec, tally, key,
                  quotas()[quota].is_part ? place.published.Find(key) : Quantity());
}

std::optional<Quantity> SharedQuotas::OwnUse(std::size_t quota, const Tally& tally, std::string_view key) const {
  const std::optional<Quantity> published = places_[quota].published.Find(key);
  if (!quotas()[quota].is_part) return published.value_or(Quantity());
  if (MeaningOf(key).counts == KeyMeaning::Counts::kClaimedDevices &&
      shared_[places_[quota].shared].spec.scopes.empty())
    return inputs_.ClaimedIn(quotas()[quota].ns, key, published);
  return std::max(OwnCharge(quota, tally, key), published);
}

bool SharedQuotas::Enforces(std::string_view key) const { return !MeaningOf(key).inert; }

// A Namespace that the API server has stored is in the status of each quota that selects it.
void SharedQuotas::Admit(const Applicant& applicant, const EntryOfQuota& /*entry_of*/, QuotaRoom& room) const {
  const std::string& ns = applicant.pod.name.ns;
  if (inputs_.namespaces.contains(ns)) return;
  for (const Shared& shared : shared_) {
    const Quota& quota = quotas()[shared.quota];
    const auto may_select = [&](const NamespaceSelector& each) {
      return each.Selects(ns, inputs_.namespaces) != false;
    };
    if (std::ranges::count(quota.namespaces, ns) == 0 && std::ranges::any_of(shared.selectors, may_select))
      room.first.MarkUnknown(quota.id + " may select the Namespace " + ns + ", which is unknown");
  }
}

Findings SharedQuotas::Review(const std::vector<Tally>& tallies) const {
  Findings findings = findings_;
  for (const Shared& shared : shared_) {
    CheckOptIn(quotas()[shared.quota].id, shared.spec.opt_in, kNeverEnforced, findings);
    CheckInertKeys(shared.spec, quotas()[shared.quota].id, findings);
  }
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (quotas()[i].is_part) CheckDrift(places_[i].published, quotas()[i].id, tallies[i], findings);
  }
  return findings;
}

}  // namespace nodeledger
