#include "accounting/quota/system.h"

namespace nodeledger {

Quota& QuotaSystem::AddQuota(const std::string& kind, const std::string& ns, const std::string& name) {
  return quotas_.emplace_back(Quota{.kind = kind, .ns = ns, .name = name, .id = SubjectOf(kind, ns, name)});
}

void QuotaSystem::PassOptInsDown() {
  for (const std::size_t i : TopDownOrder(quotas_)) {
    Quota& quota = quotas_[i];
    if (!quota.parent) continue;
    quota.enforces_cpu = quota.enforces_cpu || quotas_[*quota.parent].enforces_cpu;
    quota.enforces_inherited = quota.enforces_inherited || quotas_[*quota.parent].enforces_inherited;
  }
}

void KeyFinding::Add(std::string_view key, const std::string& problem) {
  if (!finding_.message.empty()) finding_.message += "; ";
  finding_.message.append(key).append(": ").append(problem);
}

void KeyFinding::AddIfDrifted(std::string_view key, Quantity published, const std::optional<Quantity>& from_pods) {
  if (!from_pods || *from_pods == published) return;
  const Quantity actual = published.IsZero() ? *from_pods : from_pods->In(published.format());
  Add(key, "status.used says " + published.ToString() + ", but the pods come to " + actual.ToString());
}

void KeyFinding::AddIfShort(std::string_view key, const char* what, const std::optional<Quantity>& sum, Quantity own) {
  if (sum && *sum <= own) return;
  const std::string start = std::string("its children's ") + what + " add up to ";
  Add(key, sum ? start + sum->ToString() + " and its own is " + own.ToString() + ", short by " + (*sum - own).ToString()
               : start + "more than a quantity can hold");
}

void KeyFinding::AppendTo(Findings& findings) const {
  if (!finding_.message.empty()) findings.push_back(finding_);
}

}  // namespace nodeledger
