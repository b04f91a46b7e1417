#include "accounting/enforcement/inherited.h"

#include <algorithm>
#include <set>

namespace nodeledger {
namespace {

std::string Describe(const ResourceList& hard) {
  std::string text;
  for (const auto& [key, amount] : hard)
    text.append(text.empty() ? "" : ", ").append(key).append(" ").append(amount.ToString());
  return text;
}

}  // namespace

std::vector<InheritedQuota> ComputeInherited(const ClusterLedger& ledger) {
  std::vector<InheritedQuota> inherited;
  for (const LedgerSystem& system : ledger.quotas.systems) {
    for (std::size_t i = 0; i < system.entries.size(); ++i) {
      const QuotaEntry& entry = ledger.quotas.entries[system.entries[i]];
      if (!entry.source->enforces_inherited || !ledger.snapshot->quotas.CanHoldObjects(entry.source->ns)) continue;
      ResourceList hard = system.model->InheritedBounds(i, entry, system.tallies[i]);
      if (!hard.empty()) inherited.push_back({entry.source->ns, std::move(hard)});
    }
  }
  return inherited;
}

Findings PreviewInherited(const ClusterLedger& ledger, const std::vector<InheritedQuota>& quotas) {
  std::set<Finding> findings;
  for (const InheritedQuota& quota : quotas)
    findings.insert({Severity::kInfo, "would-bound", "Namespace/" + quota.ns, Describe(quota.hard)});
  for (const auto& pod : ledger.snapshot->pods) {
    const auto quota = std::ranges::lower_bound(quotas, *pod->charge.ns, {}, &InheritedQuota::ns);
    if (!pod->omissions || quota == quotas.end() || quota->ns != *pod->charge.ns) continue;
    for (const std::string& key : pod->omissions->keys) {
      if (!quota->hard.Find(key)) continue;
      findings.insert(
          {Severity::kWarning, "would-refuse", pod->omissions->workload, "every container would have to set " + key});
    }
  }
  return {findings.begin(), findings.end()};
}

}  // namespace nodeledger
