#include "reporters/refusal_events.h"

#include <utility>

#include "reporters/text/fit_view.h"

namespace nodeledger {

std::vector<Event> RefusalEvents::Observe(const Ledger& ledger,
                                          const std::function<std::shared_ptr<const Ledger>()>& with_pods) {
  const Snapshot& snapshot = *ledger.snapshot;
  if (!snapshot.pods || !ledger.withheld.empty()) return {};
  const std::optional<std::set<std::string>> before = std::exchange(known_, std::set<std::string>());
  std::vector<Event> events;
  for (const auto& pod : *snapshot.pods) {
    if (pod->refusal.empty() || !pod->defect.empty()) continue;
    known_->insert(pod->uid);
    if (!before || before->contains(pod->uid) || !allowance_.Permits(snapshot.taken, Change::kLarge)) continue;
    allowance_.Spend(snapshot.taken);
    events.push_back({pod->name.ns,
                      {"v1", "Pod", pod->name.name, pod->uid},
                      true,
                      "AdmissionExplained",
                      DescribeRefusal(*with_pods(), *pod),
                      snapshot.wall_time});
  }
  return events;
}

}  // namespace nodeledger
