#include "accounting/cluster/quota_room.h"

#include <algorithm>

#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

constexpr const char* kQuotaRefuses = "a quota refuses it";

// The first replica is charged `first`, and the others `each`. `where` names the key, the quota and what it has.
void LimitBy(Quantity first, Quantity each, Quantity available, const std::string& where, QuotaRoom& room) {
  const auto charged = [&where](Quantity amount) { return "charged " + amount.ToString() + " of " + where; };
  if (first > available) room.first.Refuse(Fit::RefusedBy::kQuota, "it would be " + charged(first), kQuotaRefuses);
  if (room.LowerCount(available - (first - each), each))
    room.next.Refuse(Fit::RefusedBy::kQuota, "each replica would be " + charged(each), kQuotaRefuses);
}

void CheckKey(const QuotaEntry& quota, const std::string& key, Quantity first, Quantity each, QuotaRoom& room) {
  const QuotaResource& figures = quota.resources.at(key);
  if (first.IsZero() || !figures.allocatable) return;
  const Quantity available = figures.available.value_or(*figures.allocatable);
  const std::string where = key + " in " + quota.source->id;
  LimitBy(first, each, available,
          where + ", which has " + available.ToString() + " available" +
              (figures.bound_by == quota.source ? "" : " under " + figures.bound_by->id),
          room);
  if (!figures.available) room.first.MarkUnknown("the use of " + where + " is unknown");
}

void CheckExtraBound(const ExtraBound& bound, Quantity charge, QuotaRoom& room) {
  const std::string where = bound.key + " in " + bound.description;
  const Quantity used = bound.used.value_or(Quantity());
  LimitBy(charge, charge, bound.capacity - used,
          where + ", which allows " + bound.capacity.ToString() + " and has " + used.ToString() + " in use", room);
  if (!bound.used) room.first.MarkUnknown("the use of " + where + " is unknown");
}

void CheckQuota(const QuotaCharges& charged, const QuotaCharges& of_first, const Pod& pod, QuotaRoom& room) {
  const QuotaSystem& system = *charged.system->model;
  const Quota& quota = *charged.quota->source;
  if (quota.is_queue) return;
  if (const std::string closed = system.WhyClosed(charged.index); !closed.empty())
    room.first.Refuse(Fit::RefusedBy::kQuota, quota.id + " takes no pods: " + closed, kQuotaRefuses);
  for (const auto& [key, charge] : charged.by_key) CheckKey(*charged.quota, key, of_first.by_key.at(key), charge, room);
  const ResourceList requests = EffectiveResources(pod).requests;
  for (const ExtraBound& bound : system.ExtraBounds(charged.index, requests, charged.system->tallies))
    CheckExtraBound(bound, requests.OrZero(bound.key), room);
  if (!system.RequiresContainersToSetKeys()) return;
  for (const std::string& key : OmittedQuotaKeys(pod)) {
    if ((quota.is_part ? *charged.quota->parent : quota).capacity.Find(key)) {
      room.first.Refuse(Fit::RefusedBy::kQuota, quota.id + " bounds " + key + ", so every container must set that",
                        kQuotaRefuses);
    }
  }
}

void AskSystem(const QuotaLedger& quotas, const LedgerSystem& system, const Applicant& applicant, QuotaRoom& room) {
  const auto entry_of = [&](std::size_t quota) -> const QuotaEntry& { return quotas.entries[system.entries[quota]]; };
  system.model->Admit(applicant, entry_of, room);
}

bool CouldMatter(const std::string& subject, const QuotaLedger& quotas, const std::vector<QuotaCharges>& charges,
                 const Pod& pod) {
  const std::string kind = subject.substr(0, subject.find('/'));
  const auto is_in = [&](const std::string& ns) {
    return subject == kind || subject.starts_with(kind + '/' + ns + '/');
  };
  const auto any_quota = [&charges](const auto& holds) { return std::ranges::any_of(charges, holds); };
  if (kind == "Node" || kind == "Namespace") return false;
  // The pod's claims are judged with what could be read of these.
  if (kind.starts_with("ResourceClaim") || kind.starts_with("Device") || kind == "ResourceSlice")
    return subject == kind;
  if (kind == "RuntimeClass") return subject == kind + '/' + pod.runtime_class;
  if (kind == "PriorityClass") return pod.priority_class.empty() || subject == kind + '/' + pod.priority_class;
  if (kind == "LimitRange") return is_in(pod.name.ns);
  if (kind == "ResourceQuota")
    return is_in(pod.name.ns) || any_quota([&](const QuotaCharges& each) { return is_in(each.quota->source->ns); });
  // Only the quotas of other systems can count a pod of another namespace.
  if (kind == "Pod")
    return any_quota(
        [&](const QuotaCharges& each) { return is_in(pod.name.ns) || each.quota->source->kind != "ResourceQuota"; });
  // Such a quota can claim any pod, unless enough of it was read to know better.
  return !quotas.IndexOf(subject) ||
         any_quota([&](const QuotaCharges& each) { return each.quota->source->id == subject; });
}

}  // namespace

QuotaRoom RoomInQuotas(const QuotaLedger& quotas, const Status& completeness, const Applicant& applicant,
                       const ClaimCharge& claims) {
  const Pod& pod = applicant.pod;
  QuotaRoom room;
  if (!completeness)
    room.first.MarkUnknown("its quotas are unknown: " + completeness.error(), "its quotas are unknown");
  ResourceList with_shared = claims.each;
  with_shared += claims.once;
  const std::vector<QuotaCharges> of_each = quotas.ChargesOf(ChargeOf(pod), claims.each);
  const std::vector<QuotaCharges> of_first = quotas.ChargesOf(ChargeOf(pod), with_shared);
  for (std::size_t i = 0; i < of_each.size(); ++i) {
    if (of_each[i].is_direct) CheckQuota(of_each[i], of_first[i], pod, room);
  }
  for (const LedgerSystem& system : quotas.systems) AskSystem(quotas, system, applicant, room);
  return room;
}

QuotaRoom RoomForWaitingPod(const QuotaLedger& quotas, const Applicant& applicant) {
  const Pod& pod = applicant.pod;
  QuotaRoom room;
  for (const LedgerSystem& system : quotas.systems) {
    if (!system.model->ChargesWaitingPods()) AskSystem(quotas, system, applicant, room);
  }
  for (const QuotaCharges& charged : quotas.ChargesOf(ChargeOf(pod))) {
    if (charged.is_direct && !charged.system->model->ChargesWaitingPods()) CheckQuota(charged, charged, pod, room);
  }
  return room;
}

const Finding* FindFaultThatMatters(const Findings& faults, const QuotaLedger& quotas, const Pod& pod) {
  const std::vector<QuotaCharges> charges = quotas.ChargesOf(ChargeOf(pod));
  const auto fault = std::ranges::find_if(
      faults, [&](const Finding& each) { return CouldMatter(each.subject, quotas, charges, pod); });
  return fault == faults.end() ? nullptr : &*fault;
}

}  // namespace nodeledger
