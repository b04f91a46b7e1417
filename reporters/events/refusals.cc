#include "reporters/events/refusals.h"

#include <utility>

#include "accounting/kubelet/admission/verdict.h"
#include "accounting/signals/write_allowance.h"
#include "reporters/text/fit_view.h"

namespace nodeledger {
namespace {

constexpr std::chrono::minutes kRefusalPeriod(1);

class RefusalEvents final : public NodeOutput {
 public:
  explicit RefusalEvents(EventSender& events) : events_(events) {}

  void OnScan(const ScanReport& scan) override {
    if (!scan.has_current_objects || !scan.ledger->snapshot->pods || !scan.ledger->soundness) return;
    const Snapshot& snapshot = *scan.ledger->snapshot;
    const std::optional<std::set<std::string>> before = std::exchange(known_, std::set<std::string>());
    for (const auto& pod : *snapshot.pods) {
      if (pod->refusal.empty() || !pod->validity) continue;
      known_->insert(pod->uid);
      if (!before || before->contains(pod->uid) || !allowance_.Permits(snapshot.taken, Change::kLarge, kRefusalPeriod))
        continue;
      allowance_.Spend(snapshot.taken, kRefusalPeriod);
      events_.Send({pod->name.ns,
                    {"v1", "Pod", pod->name.name, pod->uid},
                    true,
                    kAdmissionExplained,
                    DescribeRefusal(*scan.with_pods(), *pod),
                    snapshot.wall_time});
    }
  }

  void AddMetrics(Exposition& out) const override {
    out.Add("event_failures_total", "Failed attempts to write an Event.", {}, events_.failures());
  }

 private:
  EventSender& events_;
  std::optional<std::set<std::string>> known_;  // the UIDs of refused pods; empty until pods have been seen
  // A Deployment can make several refused pods a second. So we send at most five Events at once, then one a minute.
  WriteAllowance allowance_;
};

}  // namespace

std::unique_ptr<NodeOutput> MakeRefusalEvents(const OutputContext& context) {
  return context.events == nullptr ? nullptr : std::make_unique<RefusalEvents>(*context.events);
}

}  // namespace nodeledger
