#include "accounting/signals/quota_use.h"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>
#include <utility>

#include "accounting/quota/exemption.h"

namespace nodeledger {
namespace {

constexpr std::size_t kTopConsumers = 5;
constexpr int kThrottledAbovePercent = 5;

// Keeps the kTopConsumers pods that use the most of one resource, largest first.
class TopConsumers {
 public:
  void Offer(Consumer candidate, std::optional<Quantity> Use::*figure) {
    const auto is_ahead = [figure](const Consumer& a, const Consumer& b) {
      const std::optional<Quantity> of_a = (*a.reading->use).*figure;
      const std::optional<Quantity> of_b = (*b.reading->use).*figure;
      return of_a != of_b ? of_a > of_b : a.pod->charge.name < b.pod->charge.name;
    };
    if (count_ == kTopConsumers && !is_ahead(candidate, ranked_.back())) return;
    std::size_t place = std::min(count_, kTopConsumers - 1);
    count_ = place + 1;
    for (; place > 0 && is_ahead(candidate, ranked_.at(place - 1)); --place) ranked_.at(place) = ranked_.at(place - 1);
    ranked_.at(place) = candidate;
  }
  [[nodiscard]] std::span<const Consumer> ranked() const { return std::span(ranked_).first(count_); }

 private:
  std::array<Consumer, kTopConsumers> ranked_{};
  std::size_t count_ = 0;
};

struct PodOnNode {
  const ClusterPod* pod = nullptr;
  const PodReading* reading = nullptr;  // null if the node has not reported the pod
  const void* node = nullptr;           // an opaque identity, only for comparison
  bool is_fresh = false;
  bool is_charged = false;
  bool is_exempt = false;
};

// Adds up the use of one quota's pods, node by node.
class Summation {
 public:
  explicit Summation(QuotaUse& use) : use_(&use) {}

  // The pods of one node must be added consecutively, so that each node is counted once.
  void AddPod(const PodOnNode& from, bool may_name) {
    const PodCharge& charge = from.pod->charge;
    if (from.is_charged) AddRequests(charge);
    use_->running_pods += charge.phase == Phase::kRunning ? 1 : 0;
    // A Pending pod can be measured too, because its init containers run in that phase.
    const PodReading* reading = from.reading;
    const bool is_measured = reading != nullptr && reading->use != PackedUse() && !HasEnded(charge.phase);
    if (is_measured || charge.phase == Phase::kRunning) AddNode(from.node, from.is_fresh);
    if (is_measured) AddReading(from, may_name);
  }

  void AddDeparted(const Use& use) {
    AddIfKnown(use_->cpu.used, use.cpu);
    AddIfKnown(use_->memory.used, use.memory);
    // A pod that ended in the window has no memory left. Its successors will be in the next report.
    if (use.cpu) AddIfKnown(use_->memory.used, Use::Zero().memory);
  }

  // Anyone who can create a pod chooses its requests, so the sum can overflow.
  void AddRequests(const PodCharge& pod) {
    AddUnlessOutOfRange(use_->cpu.requested, pod.requests.OrZero(kCpu));
    AddUnlessOutOfRange(use_->memory.requested, pod.requests.OrZero(kMemory));
  }

  void AddNode(const void* node, bool is_fresh) {
    if (std::exchange(last_node_, node) != node) ++(is_fresh ? use_->fresh_nodes : use_->stale_nodes);
  }

  void AddReading(const PodOnNode& from, bool may_name) {
    const ClusterPod& pod = *from.pod;
    const PodReading& reading = *from.reading;
    ++use_->measured_pods;
    AddFigure(use_->cpu, kCpu, &Use::cpu, from);
    AddFigure(use_->memory, kMemory, &Use::memory, from);
    use_->worst_throttled_percent = std::max(use_->worst_throttled_percent, reading.throttled_percent);
    if (reading.throttled_percent > kThrottledAbovePercent) ++use_->throttled_pods;
    const bool is_capped = from.is_fresh && reading.enforcement && reading.enforcement->cap;
    if (is_capped) ++use_->capped_pods;
    if (!may_name) return;
    if (is_capped) use_->capped.push_back({&pod, &reading});
    by_cpu_.Offer({&pod, &reading}, &Use::cpu);
    by_memory_.Offer({&pod, &reading}, &Use::memory);
  }

  void Finish(const QuotaEntry& quota) {
    use_->is_unreadable = quota.source->is_unreadable;
    FinishLoad(use_->cpu, quota, kCpu);
    FinishLoad(use_->memory, quota, kMemory);
    for (const TopConsumers* top : {&by_cpu_, &by_memory_}) {
      for (const Consumer& consumer : top->ranked()) {
        if (std::ranges::count(use_->top, consumer.pod, &Consumer::pod) == 0) use_->top.push_back(consumer);
      }
    }
    use_->top.shrink_to_fit();
    std::ranges::sort(use_->capped, {},
                      [](const Consumer& capped) -> const std::string& { return capped.pod->charge.name; });
  }

 private:
  static void AddFigure(Load& load, const char* resource, std::optional<Quantity> Use::*figure, const PodOnNode& from) {
    if (const std::optional<Quantity> used = (*from.reading->use).*figure) {
      AddIfKnown(load.used, used);
      if (!from.is_exempt) AddUnlessOutOfRange(load.reserved, from.pod->charge.requests.OrZero(resource));
      if (!from.is_fresh) load.used_on_stale_nodes += *used;
    }
    if (const std::optional<Quantity> overhead = (*from.reading->overhead).*figure) {
      AddIfKnown(load.measured_overhead, overhead);
      AddUnlessOutOfRange(load.declared_overhead, from.pod->charge.rare().overhead.OrZero(resource));
    }
  }

  void FinishLoad(Load& load, const QuotaEntry& quota, const char* resource) const {
    // No pod of the quota is running.
    if (last_node_ == nullptr && !quota.source->is_unreadable && !load.used) load.used = Quantity();
    const Quantity least = GuaranteeOf(*quota.source, resource);
    load.is_guaranteed = !least.IsZero();
    load.is_queued = quota.source->is_queue;
    if (!load.is_queued) load.reserved = std::max(load.reserved, least);
    if (quota.source->are_pods_unknown) load.used.reset();
    if (const std::optional<Ceiling> ceiling = CeilingOf(quota, resource)) {
      load.ceiling = ceiling->amount;
      load.bound_by = ceiling->source->id;
    }
  }

  QuotaUse* use_;
  const void* last_node_ = nullptr;
  TopConsumers by_cpu_;
  TopConsumers by_memory_;
};

// The quota's tenant can read this message. Only the listed codes are shown in full, because other messages can name
// another namespace's quota.
std::string_view MessageForTenant(const Finding& finding) {
  constexpr std::array<std::string_view, 7> kAboutItselfAndAncestors = {"children-exceed-parent",
                                                                        "children-min-exceeds-parent",
                                                                        "exceeds-ancestor",
                                                                        "min-exceeds-max",
                                                                        "missing-parent",
                                                                        "overflow",
                                                                        "parent-cycle"};
  if (std::ranges::count(kAboutItselfAndAncestors, finding.code) != 0) return finding.message;
  return "an administrator can see the details with nodeledger check";
}

void NoteErrors(const QuotaLedger& ledger, std::vector<QuotaUse>& uses) {
  for (const Finding& finding : ledger.findings) {
    const std::optional<std::size_t> quota = ledger.IndexOf(finding.subject);
    if (finding.severity != Severity::kError || !quota) continue;
    std::string& unsound = uses[*quota].unsound;
    unsound.append(unsound.empty() ? "" : "; ").append(finding.code).append(": ").append(MessageForTenant(finding));
  }
}

}  // namespace

std::optional<std::int64_t> Load::Percent() const {
  if (!used || !ceiling || ceiling->IsZero()) return std::nullopt;
  const Int128 percent = (used->nanos() * 100 + ceiling->nanos() / 2) / ceiling->nanos();
  return static_cast<std::int64_t>(std::min<Int128>(percent, INT32_MAX));
}

std::vector<QuotaUse> SumQuotaUse(const QuotaLedger& ledger, const ClusterSnapshot& cluster, const NodeTracker& nodes,
                                  const std::vector<DepartedPod>& departed) {
  std::vector<QuotaUse> uses(ledger.entries.size());
  std::vector<Summation> sums(uses.begin(), uses.end());
  std::unordered_map<std::string_view, std::vector<const ClusterPod*>> by_node;
  for (const auto& pod : cluster.pods) by_node[*pod->node].push_back(pod.get());

  const Exemptions exemptions(ledger, cluster.quotas);
  std::vector<std::size_t> quotas;
  for (const auto& [name, pods] : by_node) {
    const NodeTracker::ReportState node = nodes.Of(std::string(name));
    for (const ClusterPod* pod : pods) {
      const PodReading* reading = node.report == nullptr ? nullptr : node.report->Find(pod->uid);
      ledger.QuotasOf(pod->charge, quotas);
      const PodOnNode from{pod,
                           reading,
                           &pods,
                           node.is_fresh,
                           pod->charge.IsCharged(cluster.wall_time),
                           exemptions.CoverPod(*pod->charge.ns, quotas)};
      for (const std::size_t quota : quotas)
        sums[quota].AddPod(from, ledger.entries[quota].source->ns == *pod->charge.ns);
    }
  }
  by_node.clear();
  for (const DepartedPod& pod : departed) {
    ledger.QuotasOf(pod.reading->binding->AsPod(), quotas);
    for (const std::size_t quota : quotas) sums[quota].AddDeparted(*pod.reading->use);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i].Finish(ledger.entries[i]);
    uses[i].is_idle_by_design = exemptions.CoverQuota(i);
  }
  NoteErrors(ledger, uses);
  return uses;
}

}  // namespace nodeledger
