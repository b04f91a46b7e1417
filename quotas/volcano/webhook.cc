#include "quotas/volcano/webhook.h"

#include "quotas/tree_checks.h"

namespace nodeledger::volcano {
namespace {

// The webhook's default. It also bounds each walk towards the root, which a cycle would make endless.
constexpr int kDeepestQueue = 5;

using QueuesByName = std::map<std::string_view, const Queue*>;

std::string IdOfQueue(const Queue& queue) { return SubjectOf(kKinds[0].KindInIds(), "", queue.name); }

// Null for a child of the root, which is exempt from the rules about parents.
const Queue* ParentOf(const Queue& queue, const QueuesByName& queues) {
  const auto parent = queue.parent == kRootQueue ? queues.end() : queues.find(queue.parent);
  return parent == queues.end() ? nullptr : parent->second;
}

void CheckOrder(const Queue& queue, Findings& findings) {
  KeyFinding finding(Severity::kError, "min-exceeds-max", IdOfQueue(queue));
  for (const auto& [key, guarantee] : queue.guarantee) {
    const std::optional<Quantity> deserved = queue.deserved.Find(key);
    if (guarantee > deserved.value_or(Quantity())) {
      finding.Add(key, "guarantee " + guarantee.ToString() +
                           (deserved ? " is above deserved " + deserved->ToString() : " needs a deserved amount"));
    }
  }
  for (const auto& [key, capability] : queue.capability) {
    if (const Quantity deserved = queue.deserved.OrZero(key); deserved > capability)
      finding.Add(key, "deserved " + deserved.ToString() + " is above capability " + capability.ToString());
  }
  finding.AppendTo(findings);
}

void CheckAncestors(const Queue& queue, const QueuesByName& queues, Findings& findings) {
  KeyFinding excess(Severity::kError, "exceeds-ancestor", IdOfQueue(queue));
  ResourceList nearest;
  int depth = 1;
  for (const Queue* above = ParentOf(queue, queues); above != nullptr && depth <= kDeepestQueue;
       above = ParentOf(*above, queues), ++depth) {
    if (above == &queue) return;
    for (const auto& [key, allowed] : above->capability) {
      if (!nearest.Find(key) && queue.capability.Find(key) > allowed) {
        excess.Add(key, "it declares " + queue.capability.OrZero(key).ToString() + ", but " + IdOfQueue(*above) +
                            " allows " + allowed.ToString());
      }
    }
    nearest.FillFrom(above->capability);
  }
  excess.AppendTo(findings);
  if (depth > kDeepestQueue) {
    findings.push_back({Severity::kWarning, "unfit-parent", IdOfQueue(queue),
                        "it is more than 5 levels below the root, which Volcano refuses by default"});
  }
}

void CheckChildren(const Queue& parent, const std::vector<const Queue*>& children, Findings& findings) {
  KeyFinding finding(Severity::kError, "children-min-exceeds-parent", IdOfQueue(parent));
  for (const auto& [what, field] :
       {std::pair("guarantees", &Queue::guarantee), {"deserved amounts", &Queue::deserved}}) {
    KeySums sums;
    for (const Queue* child : children) {
      for (const auto& [key, amount] : child->*field) AddToSum(sums, key, amount);
    }
    for (const auto& [key, sum] : sums) finding.AddIfShort(key, what, sum, (parent.*field).OrZero(key));
  }
  finding.AppendTo(findings);
}

}  // namespace

Findings CheckAsWebhook(const std::vector<const Queue*>& queues) {
  QueuesByName by_name;
  for (const Queue* queue : queues) by_name[queue->name] = queue;
  Findings findings;
  std::map<const Queue*, std::vector<const Queue*>> children;
  for (const Queue* queue : queues) {
    // Some versions of the scheduler write the root's amounts themselves.
    if (queue->name == kRootQueue) continue;
    CheckOrder(*queue, findings);
    CheckAncestors(*queue, by_name, findings);
    if (const Queue* parent = ParentOf(*queue, by_name)) {
      if (!parent->is_malformed) children[parent].push_back(queue);
    } else if (queue->parent != kRootQueue && queue->parent != kDefaultQueue) {
      findings.push_back({Severity::kError, "missing-parent", IdOfQueue(*queue), "there is no Queue " + queue->parent});
    }
  }
  for (const auto& [parent, own] : children) CheckChildren(*parent, own, findings);
  return findings;
}

}  // namespace nodeledger::volcano
