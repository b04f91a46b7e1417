#include "quotas/kueue/system.h"

#include <algorithm>
#include <unordered_map>

#include "quotas/kueue/flavors.h"
#include "quotas/tree_checks.h"
#include "support/text.h"

namespace nodeledger::kueue {
namespace {

// A job's author sets the first. From Kueue 0.17, admission puts the other two on the pods.
constexpr std::string_view kQueueLabel = "kueue.x-k8s.io/queue-name";
constexpr std::string_view kLocalQueueLabel = "kueue.x-k8s.io/local-queue-name";
constexpr std::string_view kClusterQueueLabel = "kueue.x-k8s.io/cluster-queue-name";
constexpr std::string_view kPodLabels =
    "kueue.x-k8s.io/queue-name kueue.x-k8s.io/local-queue-name kueue.x-k8s.io/cluster-queue-name";

// Longer than a large image takes to pull, or a node to start.
constexpr std::chrono::minutes kLongestIdleReservation(15);

void MarkQueue(const NewPodSource& source, QuotaLabels& labels) {
  const JsonView spec = source.workload["spec"];
  const JsonView of_job = spec.IsObject() ? spec["jobTemplate"]["metadata"]["labels"][kQueueLabel] : JsonView::Absent();
  if (const JsonView queue = of_job ? of_job : source.workload["metadata"]["labels"][kQueueLabel])
    labels[std::string(kQueueLabel)] = queue.Text();
  const std::initializer_list<std::string_view> one_by_one = {"Pod", "Deployment", "ReplicaSet", "DaemonSet",
                                                              "ReplicationController"};
  const bool is_volcanos = source.spec["schedulerName"].Text() == "volcano" && !labels.contains(kQueueLabel);
  if (std::ranges::count(one_by_one, source.kind) == 0 && !is_volcanos) labels.try_emplace(kGangMark, kAllPods);
}

class KueueQuotas : public QuotaSystem {
 public:
  explicit KueueQuotas(const QuotaInputs& inputs) : inputs_(inputs) {
    for (const Cohort* cohort : inputs.objects.Sorted<Cohort>()) cohorts_[cohort->name] = Add(*cohort);
    for (const ClusterQueue* queue : inputs.objects.Sorted<ClusterQueue>())
      cluster_queues_[queue->name] = {Add(*queue), queue};
    for (std::size_t i = 0, declared = quotas().size(); i < declared; ++i) LinkToCohort(i);
    for (const LocalQueue* queue : inputs.objects.Sorted<LocalQueue>()) AddLocalQueue(*queue);
    for (const std::size_t quota : BreakCycles(findings_)) nodes_[quota].why_unsound = "its cohorts form a cycle";
    DeriveBounds();
    SpreadUnsoundness(quotas(), nodes_);
    NotePodsWithoutLabels();
  }

  [[nodiscard]] std::string_view ResourceSharedBy(std::string_view key) const override {
    return key.substr(0, key.rfind('@'));
  }

  void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const override {
    const QuotaLabels& labels = pod.rare().labels;
    if (labels.empty()) return;
    // A pod that has only its author's label may still be waiting for admission.
    const bool has_local = labels.contains(kLocalQueueLabel) || !pod.is_scheduled;
    const std::optional<std::size_t> local =
        LocalQueueNamed(*pod.ns, LabelOf(labels, has_local ? kLocalQueueLabel : kQueueLabel));
    const auto cluster = cluster_queues_.find(LabelOf(labels, kClusterQueueLabel));
    if (cluster != cluster_queues_.end() && (!local || quotas()[*local].parent != cluster->second.first)) {
      bound.push_back(cluster->second.first);
    } else if (local) {
      bound.push_back(*local);
    }
  }

  void Observe(const PodCharge& pod, std::size_t quota) override {
    for (std::optional at = quota; at && pod.phase == Phase::kRunning; at = quotas()[*at].parent)
      nodes_[*at].has_running_pod = true;
  }

  // Only a pod's Workload says which of several flavors it has.
  [[nodiscard]] std::optional<Quantity> OwnCharge(std::size_t quota, const Tally& tally,
                                                  std::string_view key) const override {
    const std::string_view resource = ResourceSharedBy(key);
    for (const ResourceGroup& group : DeclarerOf(quota).groups) {
      if (group.flavors.size() == 1 && std::ranges::count(group.resources, resource) != 0)
        return resource == kPodSlots ? Quantity::Count(tally.charged_pods) : tally.Requested(resource);
    }
    return std::nullopt;
  }

  // A ClusterQueue's status has the whole, of which its LocalQueues' have their parts.
  [[nodiscard]] std::optional<Quantity> OwnUse(std::size_t quota, const Tally& /*tally*/,
                                               std::string_view key) const override {
    const Node& node = nodes_[quota];
    return node.object->reserved ? node.object->reserved->OrZero(key) - node.reserved_below.OrZero(key) : Quantity();
  }

  [[nodiscard]] bool HasKey(std::size_t quota, std::string_view key) const override {
    const Node& node = nodes_[quota];
    return node.why_unsound.empty() && (IsCohort(quota) ? node.total : DeclarerOf(quota).nominal).Find(key);
  }

  [[nodiscard]] bool ChargesWaitingPods() const override { return false; }
  [[nodiscard]] std::optional<Severity> SeverityOfExcess() const override { return std::nullopt; }

  void Admit(const Applicant& applicant, const EntryOfQuota& entry_of, QuotaRoom& room) const override {
    const Pod& pod = applicant.pod;
    if (!pod.uid.empty() && (pod.quota_labels.contains(kLocalQueueLabel) || !pod.quota_labels.contains(kQueueLabel)))
      return;
    if (const std::string_view name = LabelOf(pod.quota_labels, kQueueLabel); !name.empty())
      return AdmitTo(std::string(name), applicant, entry_of, room);
    // A LocalQueue of this name takes the jobs that name none, if they are of a kind that Kueue is set to manage.
    if (!LocalQueueNamed(pod.name.ns, "default")) return;
    QuotaRoom if_managed;
    AdmitTo("default", applicant, entry_of, if_managed);
    for (const std::string& reason : if_managed.first.reasons)
      room.first.MarkUnknown("if Kueue puts it in the default LocalQueue, " + reason);
    if (if_managed.first.Fits())
      room.added.not_judged.emplace_back("how many replicas the default LocalQueue would admit");
  }

  [[nodiscard]] Findings Review(const std::vector<Tally>& tallies) const override {
    Findings findings = findings_;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      CheckOptIn(quotas()[i].id, nodes_[i].object->opt_in, kNeverEnforced, findings);
      if (tallies[i].known) CheckIdleReservation(i, findings);
    }
    return findings;
  }

 private:
  struct Node {
    const QueueObject* object;
    ResourceList total;           // the nominal quota of its subtree
    ResourceList reserved_below;  // by a ClusterQueue's LocalQueues
    std::string why_unsound;      // the same for its whole tree, which then has no figures
    bool has_running_pod = false;
  };

  [[nodiscard]] bool IsCohort(std::size_t quota) const { return quotas()[quota].kind == "Cohort"; }

  // A LocalQueue has the quota of its ClusterQueue.
  [[nodiscard]] const QueueObject& DeclarerOf(std::size_t quota) const {
    return *nodes_[quotas()[quota].ns.empty() ? quota : quotas()[quota].parent.value_or(quota)].object;
  }

  [[nodiscard]] std::optional<std::size_t> LocalQueueNamed(const std::string& ns, std::string_view name) const {
    const auto queue = local_queues_.find({ns, name});
    return queue == local_queues_.end() ? std::nullopt : std::optional(queue->second);
  }

  std::size_t Add(const QueueObject& object) {
    Quota& quota = AddQuota(object.kind, object.ns, object.name);
    quota.owner = {object.api_version, object.kind, object.name, object.uid};
    quota.is_queue = true;
    nodes_.push_back({&object});
    if (object.is_malformed && object.ns.empty()) nodes_.back().why_unsound = quota.id + " is malformed";
    return nodes_.size() - 1;
  }

  // A cohort exists as soon as something names it.
  void LinkToCohort(std::size_t child) {
    static const QueueObject kImplied;
    const std::string& name = nodes_[child].object->parent;
    if (name.empty()) return;
    const auto [cohort, is_new] = cohorts_.try_emplace(name, quotas().size());
    if (is_new) {
      Quota& quota = AddQuota("Cohort", "", name);
      quota.is_queue = quota.is_implied = true;
      nodes_.push_back({&kImplied});
    }
    SetParent(child, cohort->second);
  }

  void AddLocalQueue(const LocalQueue& queue) {
    const std::size_t index = local_queues_[{queue.ns, queue.name}] = Add(queue);
    Edit(index).namespaces = {queue.ns};
    const auto parent = cluster_queues_.find(queue.parent);
    if (parent == cluster_queues_.end()) {
      if (!queue.is_malformed)
        findings_.push_back(
            {Severity::kError, "missing-parent", quotas()[index].id, "there is no ClusterQueue " + queue.parent});
      return;
    }
    SetParent(index, parent->second.first);
    for (const auto& [key, amount] : queue.reserved.value_or(ResourceList()))
      AddUnlessOutOfRange(nodes_[parent->second.first].reserved_below[key], amount);
  }

  // With this capacity and guarantee, the common rule gives just what Kueue calls available.
  void DeriveBoundsOf(std::size_t index) {
    Node& node = nodes_[index];
    Quota& quota = Edit(index);
    node.total += node.object->nominal;
    for (const auto& [key, total] : node.total) {
      const std::optional<Quantity> borrowing = quota.parent ? node.object->borrowing_limit.Find(key) : Quantity();
      if (borrowing) quota.capacity[key] = total + *borrowing;
      if (const std::optional<Quantity> lending = node.object->lending_limit.Find(key))
        quota.guarantee[key] = std::max(quota.guarantee.OrZero(key), Remainder(total, *lending));
    }
    if (!quota.parent) return;
    nodes_[*quota.parent].total += node.total;
    Edit(*quota.parent).guarantee += quota.guarantee;
  }

  void DeriveBounds() {
    const std::vector<std::size_t> order = TopDownOrder(quotas());
    std::for_each(order.rbegin(), order.rend(), [this](std::size_t i) {
      if (const Status derived = Attempt([&] { DeriveBoundsOf(i); }); !derived) {
        findings_.push_back({Severity::kError, "overflow", quotas()[i].id, derived.error()});
        nodes_[i].why_unsound = derived.error();
      }
    });
  }

  // Before Kueue 0.17, the pods of a job do not say which queue admitted them.
  void NotePodsWithoutLabels() {
    const auto has_workloads = [](const Node& node) { return node.object->admitted_workloads > 0; };
    const auto is_labelled = [](const auto& pod) { return pod->rare().labels.contains(kLocalQueueLabel); };
    if (!inputs_.pods || std::ranges::none_of(nodes_, has_workloads) || std::ranges::any_of(*inputs_.pods, is_labelled))
      return;
    std::set<std::string_view> with_strangers;
    for (const auto& pod : *inputs_.pods) {
      if (pod->phase == Phase::kRunning && !pod->rare().labels.contains(kQueueLabel)) with_strangers.insert(*pod->ns);
    }
    for (const auto& [name, index] : local_queues_) {
      if (!has_workloads(nodes_[index]) || !with_strangers.contains(name.first)) continue;
      findings_.push_back({Severity::kWarning, "pods-unlabelled", quotas()[index].id,
                           "it has admitted Workloads, but no pod has the labels that Kueue sets from 0.17, so its "
                           "measured use is unknown"});
      for (std::optional at = index; at; at = quotas()[*at].parent) Edit(*at).are_pods_unknown = true;
    }
  }

  // A ClusterQueue speaks only if its LocalQueues publish no reservations.
  void CheckIdleReservation(std::size_t quota, Findings& findings) const {
    const Node& node = nodes_[quota];
    const std::optional<WallTime>& since = node.object->unchanged_since;
    if (!since || now() - *since < kLongestIdleReservation || node.has_running_pod || !node.reserved_below.empty() ||
        quotas()[quota].are_pods_unknown)
      return;
    std::string amounts;
    for (const auto& [key, amount] : node.object->reserved.value_or(ResourceList()))
      amounts += (amounts.empty() ? "" : ", ") + amount.ToString() + " of " + key;
    findings.push_back({Severity::kWarning, "reserved-unused", quotas()[quota].id,
                        "its Workloads have reserved " + amounts + " for at least " + FormatAge(now() - *since) +
                            ", and no pod of it is running"});
  }

  void AdmitTo(const std::string& name, const Applicant& applicant, const EntryOfQuota& entry_of,
               QuotaRoom& room) const {
    const std::string& ns = applicant.pod.name.ns;
    const std::optional<std::size_t> local = LocalQueueNamed(ns, name);
    if (!local) return room.Wait("for " + SubjectOf("LocalQueue", ns, name) + ", which does not exist");
    const Node& node = nodes_[*local];
    const std::string& id = quotas()[*local].id;
    if (node.object->is_malformed) return room.first.MarkUnknown(id + " is malformed");
    if (!quotas()[*local].parent)
      return room.Wait("for ClusterQueue/" + node.object->parent + ", which does not exist");
    if (!node.why_unsound.empty())
      return room.first.MarkUnknown("the quota of " + id + " is unknown: " + node.why_unsound);
    const auto& [index, queue] = cluster_queues_.at(node.object->parent);
    const std::string& cluster_id = quotas()[index].id;
    if (!queue->why_stopped.empty()) return room.Wait("for " + cluster_id + ": " + queue->why_stopped);
    if (!node.object->why_stopped.empty()) return room.Wait("for " + id + ": " + node.object->why_stopped);
    const std::optional<bool> is_selected =
        queue->namespaces ? queue->namespaces->Selects(ns, inputs_.namespaces) : false;
    if (is_selected == false)
      return room.Wait("for ever: the namespaceSelector of " + cluster_id + " leaves out " + ns);
    if (!is_selected)
      room.first.MarkUnknown(cluster_id + " selects namespaces by labels, and those of " + ns + " are unknown");
    AssignFlavors(applicant, *queue, entry_of(index), inputs_.objects.Unsorted<ResourceFlavor>(), room);
    if (queue->has_strict_backlog)
      room.first.MarkUnknown("unless it has a higher priority, it would wait behind the backlog of " + cluster_id);
    if (queue->has_admission_checks) room.first.MarkUnknown("it must also pass the admission checks of " + cluster_id);
  }

  const QuotaInputs& inputs_;
  std::vector<Node> nodes_;  // parallel to the quotas
  std::unordered_map<std::string_view, std::size_t> cohorts_;
  std::unordered_map<std::string_view, std::pair<std::size_t, const ClusterQueue*>> cluster_queues_;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> local_queues_;
  Findings findings_;
};

}  // namespace

QuotaSystemSpec Spec() {
  static constexpr std::array<SystemWarning, 2> kWarnings = {
      {{"pods-unlabelled", "upgrade Kueue to 0.17 or later"},
       {"reserved-unused",
        "find out why its pods do not start, and let Kueue evict such Workloads with waitForPodsReady"}}};
  return {.kinds = kKinds,
          .make_system = MakeQuotaSystem<KueueQuotas>,
          .pod_labels = kPodLabels,
          .mark_new_pod = MarkQueue,
          .warnings = kWarnings};
}

}  // namespace nodeledger::kueue
