#include "quotas/volcano/system.h"

#include <algorithm>
#include <unordered_map>

#include "accounting/quota/admission.h"
#include "accounting/quota/quota_ledger.h"
#include "quotas/tree_checks.h"
#include "quotas/volcano/webhook.h"

namespace nodeledger::volcano {
namespace {

constexpr std::string_view kGroupAnnotation = "scheduling.k8s.io/group-name";
constexpr std::string_view kQueueAnnotation = "scheduling.volcano.sh/queue-name";  // of a pod or a Namespace
constexpr std::string_view kQueueLabel = "volcano.sh/queue-name";

constexpr QuotaSetting kHierarchySetting{
    "volcano-queues", "unknown flat tree",
    "unknown, flat, or tree as under Volcano's capacity plugin with enableHierarchy"};

// An empty group stands for the PodGroup that Volcano will make.
void MarkQueue(const NewPodSource& source, QuotaLabels& labels) {
  const bool is_own_job = source.group == "batch.volcano.sh";
  if (!is_own_job && source.spec["schedulerName"].Text() != "volcano") return;
  labels.try_emplace(std::string(kGroupAnnotation));
  if (const JsonView queue = source.workload["metadata"]["annotations"][kQueueAnnotation])
    labels.try_emplace(std::string(kQueueAnnotation), queue.Text());
  if (!is_own_job) return;
  const JsonView spec = source.workload["spec"];
  if (spec["queue"]) labels[std::string(kQueueLabel)] = spec["queue"].Text();
  labels[kGangMark] = spec["minAvailable"] ? kSomePods : kAllPods;
}

class VolcanoQuotas : public QuotaSystem {
 public:
  explicit VolcanoQuotas(const QuotaInputs& inputs)
      : inputs_(inputs), hierarchy_(kHierarchySetting.In(inputs)), declared_(inputs.objects.Sorted<Queue>()) {
    if (declared_.empty()) return;
    for (const Queue* queue : declared_) Add(*queue);
    static const std::array<Queue, 2> kBuiltIn = {{{.name = kRootQueue}, {.name = kDefaultQueue}}};
    for (const Queue& queue : kBuiltIn) {
      if (!by_name_.contains(queue.name)) Edit(Add(queue)).is_implied = true;
    }
    LinkQueues();
    BoundRoot();
    for (const PodGroup* group : inputs.objects.Sorted<PodGroup>()) AddGroup(*group);
  }

  void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const override {
    if (!pod.rare().labels.contains(kGroupAnnotation)) return;
    const auto queue = by_name_.find(QueueNameOf(*pod.ns, pod.rare().labels));
    if (queue == by_name_.end()) return;
    const auto part = parts_.find({queue->second, *pod.ns});
    bound.push_back(part == parts_.end() ? queue->second : part->second);
  }

  [[nodiscard]] bool Charges(const PodCharge& pod) const override {
    return pod.is_scheduled && !pod.IsTerminating() && (pod.phase == Phase::kPending || pod.phase == Phase::kRunning);
  }
  [[nodiscard]] bool ChargesWaitingPods() const override { return false; }
  [[nodiscard]] std::optional<Severity> SeverityOfExcess() const override { return std::nullopt; }

  [[nodiscard]] std::optional<Quantity> OwnCharge(std::size_t /*quota*/, const Tally& tally,
                                                  std::string_view key) const override {
    return key == kPodSlots && tally.known ? Quantity::Count(tally.charged_pods) : tally.Requested(key);
  }

  [[nodiscard]] bool HasKey(std::size_t quota, std::string_view /*key*/) const override {
    return nodes_[QueueOf(quota)].why_unsound.empty();
  }

  void Admit(const Applicant& applicant, const EntryOfQuota& entry_of, QuotaRoom& room) const override {
    const Pod& pod = applicant.pod;
    if (!pod.quota_labels.contains(kGroupAnnotation)) return;
    const std::string name(QueueNameOf(pod.name.ns, pod.quota_labels));
    const std::string id = SubjectOf(kKinds[0].KindInIds(), "", name);
    if (name.empty()) return room.first.MarkUnknown("its PodGroup is unknown, and with it its queue");
    const auto queue = by_name_.find(name);
    if (queue == by_name_.end()) return room.Wait("for " + id + ", which does not exist");
    const Node& node = nodes_[queue->second];
    if (!node.why_unsound.empty())
      return room.first.MarkUnknown("the quota of " + id + " is unknown: " + node.why_unsound);
    if (!node.queue->state.empty() && node.queue->state != "Open")
      return room.Wait("for " + id + ", which is " + node.queue->state);
    if (node.has_children)
      WaitIf(hierarchy_ == "tree", "for ever: " + id + " has children, and only leaves run pods", room);
    for (const auto& [key, figures] : entry_of(queue->second).resources)
      AdmitKey(applicant, queue->second, key, entry_of, room);
    room.added.not_judged.emplace_back("the share that its queue deserves while other queues have pods waiting");
  }

  [[nodiscard]] Findings Review(const std::vector<Tally>& tallies) const override {
    Findings findings = findings_;
    Append(findings, CheckAsWebhook(declared_));
    const std::vector<Tally> own = TalliesOfQueues(tallies);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      CheckOptIn(quotas()[i].id, nodes_[i].queue->opt_in, kNeverEnforced, findings);
      if (!nodes_[i].is_declared_parent) CheckAllocated(i, own[i], findings);
      if (!nodes_[i].has_children || own[i].charged_pods == 0) continue;
      findings.push_back({hierarchy_ == "tree" ? Severity::kError : Severity::kWarning, "unfit-parent", quotas()[i].id,
                          "it has both children and pods of its own, but in a tree only leaves run pods"});
    }
    return findings;
  }

 private:
  struct Node {
    const Queue* queue;
    bool has_children = false;        // in the tree that is in force
    bool is_declared_parent = false;  // so its published figures include other queues'
    std::string why_unsound;          // the same for all below one child of the root, which then have no figures
  };

  // The queues come first among the quotas, and their parts after them.
  [[nodiscard]] std::size_t QueueOf(std::size_t quota) const {
    return quota < nodes_.size() ? quota : quotas()[quota].parent.value_or(0);
  }

  // A pod's own marks serve only while its PodGroup is yet to be made, or has gone. Empty if it cannot be told.
  [[nodiscard]] std::string_view QueueNameOf(const std::string& ns, const QuotaLabels& labels) const {
    const std::string_view group_name = LabelOf(labels, kGroupAnnotation);
    if (const auto group = groups_.find({ns, group_name}); group != groups_.end()) return group->second->queue;
    const std::string_view named = LabelOf(labels, labels.contains(kQueueLabel) ? kQueueLabel : kQueueAnnotation);
    if (!group_name.empty() || (!named.empty() && named != kDefaultQueue)) return named;
    const auto space = inputs_.namespaces.find(ns);
    const std::string_view of_namespace =
        space == inputs_.namespaces.end() ? "" : LabelOf(space->second.labels, kQueueAnnotation);
    return of_namespace.empty() ? kDefaultQueue : of_namespace;
  }

  std::size_t Add(const Queue& queue) {
    Quota& quota = AddQuota(kKinds[0].KindInIds(), "", queue.name);
    quota.owner = {kKinds[0].ApiVersion(), "Queue", queue.name, queue.uid};
    quota.is_queue = quota.keeps_guarantee = true;
    quota.capacity = queue.capability;
    if (queue.name != kRootQueue) quota.guarantee = queue.guarantee;
    nodes_.push_back({.queue = &queue, .why_unsound = queue.is_malformed ? quota.id + " is malformed" : ""});
    return by_name_[queue.name] = nodes_.size() - 1;
  }

  void LinkQueues() {
    const std::size_t root = by_name_.at(kRootQueue);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const auto parent = by_name_.find(nodes_[i].queue->parent);
      if (i == root || parent == by_name_.end()) continue;
      nodes_[parent->second].is_declared_parent = true;
      SetParent(i, parent->second);
    }
    const bool is_tree = hierarchy_ != "flat";
    for (const std::size_t cut : BreakCycles(findings_)) {
      if (is_tree) nodes_[cut].why_unsound = "its parents form a cycle";
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (i != root && !is_tree) SetParent(i, root);
      if (const std::optional<std::size_t> parent = quotas()[i].parent) {
        nodes_[*parent].has_children = true;
      } else if (i != root && nodes_[i].why_unsound.empty()) {
        nodes_[i].why_unsound = "the parent of " + quotas()[i].id + " is missing";
      }
    }
    SpreadUnsoundness(quotas(), nodes_, root);
  }

  // The guarantees come out of the cluster's total.
  void BoundRoot() {
    if (!inputs_.cluster_allocatable) return;
    ResourceList& capacity = Edit(by_name_.at(kRootQueue)).capacity;
    ResourceList keys = {{kCpu, {}}, {kMemory, {}}};
    for (const Queue* queue : declared_) keys.FillFrom(queue->guarantee);
    for (const auto& [key, ignored] : keys) {
      const std::optional<Quantity> total = inputs_.cluster_allocatable->Find(key);
      if (total && (!capacity.Find(key) || total < capacity.Find(key))) capacity[key] = *total;
    }
  }

  void AddGroup(const PodGroup& group) {
    groups_[{group.ns, group.name}] = &group;
    const auto queue = by_name_.find(group.queue);
    if (queue == by_name_.end()) return;
    if (const auto [part, is_new] = parts_.try_emplace({queue->second, group.ns}); is_new)
      part->second = AddPart(queue->second, group.ns);
  }

  // If it is not certain, the reason holds only under a hierarchy.
  static void WaitIf(bool is_certain, const std::string& reason, QuotaRoom& room) {
    if (is_certain) return room.Wait(reason);
    room.first.MarkUnknown("in a tree of queues it would wait " + reason + "; set --volcano-queues to flat or tree");
  }

  void AdmitKey(const Applicant& applicant, std::size_t queue, const std::string& key, const EntryOfQuota& entry_of,
                QuotaRoom& room) const {
    const QuotaResource& figures = entry_of(queue).resources.at(key);
    const Quantity each = applicant.each.OrZero(key);
    if (each.IsZero() || !figures.allocatable) return;
    const std::string& id = quotas()[queue].id;
    if (!figures.available) return room.first.MarkUnknown("the use of " + key + " in " + id + " is unknown");
    const Quantity available = std::min(*figures.available, PublishedRoom(queue, key).value_or(*figures.available));
    const std::string has = id + " has " + available.ToString() + " of " + key + " available" +
                            (figures.bound_by == &quotas()[queue] ? "" : " under " + figures.bound_by->id);
    room.WaitBeyond(available, each, "for quota: " + has);
    const Quantity need = applicant.together.OrZero(key);
    if (need <= available) return;
    const std::string reason = "for quota: it needs " + applicant.DescribeNeed(key) + ", and " + has;
    if (each <= available && LabelOf(applicant.pod.quota_labels, kGangMark) == kSomePods)
      return room.first.MarkUnknown("unless its minAvailable pods need less, it would wait " + reason);
    // Volcano holds each queue against the others' guarantees by itself, and so can allow more than `available`.
    for (std::optional at = queue; at; at = quotas()[*at].parent) {
      if (!entry_of(*at).resources.contains(key)) continue;
      const QuotaResource& above = entry_of(*at).resources.at(key);
      const std::optional<Quantity>& most =
          at == queue && !nodes_[queue].has_children ? above.allocatable : above.capacity;
      if (!most || above.used.value_or(Quantity()) + need <= *most) continue;
      const bool is_flat_too = !quotas()[*at].parent || (at == queue && above.capacity &&
                                                         above.used.value_or(Quantity()) + need > above.capacity);
      return WaitIf(hierarchy_ != "unknown" || is_flat_too || IsLeafUnderRoot(queue), reason, room);
    }
    room.first.MarkUnknown("it may wait " + reason);
  }

  [[nodiscard]] bool IsLeafUnderRoot(std::size_t queue) const {
    return quotas()[queue].parent == by_name_.at(kRootQueue) && !nodes_[queue].has_children;
  }

  // The scheduler also counts what pods do not show, such as shared GPUs and DRA devices. Empty without a limit.
  [[nodiscard]] std::optional<Quantity> PublishedRoom(std::size_t queue, const std::string& key) const {
    std::optional<Quantity> room;
    for (std::optional at = queue; at; at = quotas()[*at].parent) {
      const Queue& object = *nodes_[*at].queue;
      const std::optional<Quantity> capability = object.capability.Find(key);
      if (!capability || !object.allocated || (hierarchy_ == "flat" && nodes_[*at].is_declared_parent)) continue;
      const Quantity left = Remainder(*capability, object.allocated->OrZero(key));
      room = std::min(room.value_or(left), left);
    }
    return room;
  }

  // Each queue's own pods, with those of its parts.
  [[nodiscard]] std::vector<Tally> TalliesOfQueues(const std::vector<Tally>& tallies) const {
    std::vector<Tally> sums(tallies.begin(), tallies.begin() + std::ssize(nodes_));
    for (std::size_t part = nodes_.size(); part < tallies.size(); ++part) {
      Tally& sum = sums[QueueOf(part)];
      sum.charged_pods += tallies[part].charged_pods;
      sum.known =
          sum.known && tallies[part].known && Attempt([&] { sum.cost.requests += tallies[part].cost.requests; });
    }
    return sums;
  }

  void CheckAllocated(std::size_t queue, const Tally& tally, Findings& findings) const {
    const std::optional<ResourceList>& allocated = nodes_[queue].queue->allocated;
    if (!allocated) return;
    KeyFinding drift(Severity::kWarning, "used-drift", quotas()[queue].id);
    for (const char* key : {kCpu, kMemory})
      drift.AddIfDrifted(key, allocated->OrZero(key), tally.Requested(key), "status.allocated");
    drift.AppendTo(findings);
  }

  const QuotaInputs& inputs_;
  const std::string_view hierarchy_;
  const std::vector<const Queue*> declared_;
  std::vector<Node> nodes_;
  std::unordered_map<std::string_view, std::size_t> by_name_;
  std::map<std::pair<std::string_view, std::string_view>, const PodGroup*> groups_;
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> parts_;  // by queue and namespace
  Findings findings_;
};

}  // namespace

QuotaSystemSpec Spec() {
  return {.kinds = kKinds,
          .make_system = MakeQuotaSystem<VolcanoQuotas>,
          .pod_labels = kQueueLabel,
          .pod_annotations = "scheduling.k8s.io/group-name scheduling.volcano.sh/queue-name",
          .namespace_annotations = kQueueAnnotation,
          .mark_new_pod = MarkQueue,
          .setting = &kHierarchySetting};
}

}  // namespace nodeledger::volcano
