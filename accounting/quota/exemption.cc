#include "accounting/quota/exemption.h"

#include <algorithm>

namespace nodeledger {

Exemptions::Exemptions(const QuotaLedger& ledger, const QuotaInputs& inputs)
    : subjects_(inputs.idle_by_design), annotated_(ledger.entries.size()), quotas_(ledger.entries.size()) {
  if (subjects_.empty()) return;
  for (const LedgerSystem& system : ledger.systems) {
    for (const std::size_t index : TopDownOrder(system.model->quotas())) {
      const Quota& quota = system.model->quotas()[index];
      const std::size_t entry = system.entries[index];
      annotated_[entry] = subjects_.contains(quota.id) || (quota.parent && annotated_[system.entries[*quota.parent]]);
      quotas_[entry] = annotated_[entry] || CoverNamespace(quota.ns);
    }
  }
}

bool Exemptions::CoverNamespace(const std::string& ns) const {
  return subjects_.contains(SubjectOf("Namespace", "", ns));
}

bool Exemptions::CoverPod(const std::string& ns, const std::vector<std::size_t>& quotas) const {
  return !subjects_.empty() &&
         (CoverNamespace(ns) || std::ranges::any_of(quotas, [this](std::size_t quota) { return annotated_[quota]; }));
}

}  // namespace nodeledger
