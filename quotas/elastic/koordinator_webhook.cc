#include "quotas/elastic/koordinator_webhook.h"

#include "accounting/quota/system.h"

namespace nodeledger::koordinator {
namespace {

void AddKeysMissingFrom(const ResourceList& superset, const ResourceList& keys, const std::string& problem,
                        KeyFinding& finding) {
  for (const auto& [key, amount] : keys) {
    if (!superset.Find(key)) finding.Add(key, problem);
  }
}

}  // namespace

void CheckAsWebhook(const KoordinatorQuota& quota, const KoordinatorQuota* parent, const std::string& id,
                    Findings& findings) {
  KeyFinding keys(Severity::kError, "mismatched-keys", id);
  AddKeysMissingFrom(quota.max, quota.min, "its min has this key, but its max does not", keys);
  if (parent == nullptr || parent->name == kKoordinatorRoot) return keys.AppendTo(findings);

  const std::string its_parent = "its parent " + parent->name;
  if (!parent->is_parent)
    findings.push_back({Severity::kError, "unfit-parent", id, its_parent + " lacks the label is-parent: \"true\""});
  if (!quota.tree.empty() && quota.tree != parent->tree)
    findings.push_back({Severity::kError, "unfit-parent", id, its_parent + " has another tree-id"});
  AddKeysMissingFrom(parent->max, quota.max, "its max has this key, but that of " + its_parent + " does not", keys);
  AddKeysMissingFrom(parent->min, quota.min, "its min has this key, but that of " + its_parent + " does not", keys);
  // A feature gate allows a max with fewer keys, so such a quota is legal once it is stored.
  if (quota.uid.empty())
    AddKeysMissingFrom(quota.max, parent->max, "the max of " + its_parent + " has this key, but its own does not",
                       keys);
  keys.AppendTo(findings);
}

}  // namespace nodeledger::koordinator
