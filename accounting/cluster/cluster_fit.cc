#include "accounting/cluster/cluster_fit.h"

#include <algorithm>

#include "accounting/cluster/from_summary.h"
#include "accounting/cluster/memory_warnings.h"
#include "accounting/dra/claim_fit.h"
#include "accounting/kubelet/pinning.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

// A node's capture keeps only nodeledger's own labels.
bool LacksLabels(const ClusterNode& node) {
  const auto is_ours = [](const auto& label) { return label.first.starts_with("nodeledger.io/"); };
  return node.source == ClusterNode::Source::kHost && std::ranges::all_of(node.listing.labels, is_ours);
}

// Some Node lists each of these, so the scheduler counts them, and no extender does.
std::vector<std::string> ListedExtendedResources(const std::vector<ClusterNode>& nodes, const ResourceList& requests) {
  std::vector<std::string> names;
  for (const auto& asked : requests) {
    const auto lists_it = [&asked](const ClusterNode& node) {
      return node.summary.allocatable && node.summary.allocatable->Find(asked.name);
    };
    if (IsExtendedResource(asked.name) && std::ranges::any_of(nodes, lists_it)) names.push_back(asked.name);
  }
  return names;
}

// Judges one pod on one node after another.
class NodeJudge {
 public:
  NodeJudge(const std::vector<ClusterNode>& nodes, const Pod& pod, const Constraints& constraints,
            const dra::Cluster& devices)
      : pod_(pod),
        constraints_(constraints),
        devices_(devices),
        plan_(PlanClaims(pod, constraints, devices)),
        requests_(EffectiveResources(pod).requests),
        listed_elsewhere_(ListedExtendedResources(nodes, requests_)) {}

  NodeFit Judge(const ClusterNode& node) {
    Fit before = CheckListing(node);
    if (node.doubt) before.MarkUnknown(node.doubt->Text(), node.doubt->brief);
    if (node.doubt || before.verdict == Fit::Verdict::kRefused) return {&node, {before, 0, before}};
    std::optional<dra::NodeClaims> claims;
    if (plan_.verdict.Fits() && !plan_.IsEmpty()) claims.emplace(plan_, *devices_.catalog, node.listing, FactsOf(node));
    if (claims && !claims->why_it_may_abort().empty())
      why_it_may_abort_ = claims->why_it_may_abort() + ", on " + node.name();
    AdmissionState state = StateInCluster(node);
    const Result<ManagerState> managers = state.managers;
    NodeFit judged{&node,
                   AdmitReplicas(std::move(state), claims ? claims->WithoutServed(pod_) : pod_, Audience::Operator())};
    Replicas& replicas = judged.replicas;
    replicas.first.Add(before);
    replicas.first.Add(plan_.verdict);
    if (replicas.count > 1 && !constraints_.why_one_per_node.empty()) {
      replicas = {std::move(replicas.first), 1};
      replicas.next.Refuse(Fit::RefusedBy::kScheduling, constraints_.why_one_per_node);
    }
    if (claims) {
      judged.uses_dra = claims->HasDevices();
      const Replicas claimed = claims->CountReplicas(std::max<std::size_t>(replicas.count, 1));
      replicas.first.Add(claimed.first);
      if (claimed.count < replicas.count)
        std::tie(replicas.count, replicas.next) = std::tie(claimed.count, claimed.next);
    }
    if (replicas.first.Fits()) judged.outlook = OutlookOn(*managers, replicas.first, claims);
    return judged;
  }

  // An error at one node ends the scheduler's attempt at all of them.
  [[nodiscard]] Fit VerdictOnAllNodes() const {
    Fit fit;
    if (!why_it_may_abort_.empty()) fit.MarkUnknown("the scheduler may stop with an error: " + why_it_may_abort_);
    return fit;
  }

  // The first replica's node gets the devices that all must share.
  [[nodiscard]] bool KeepsReplicasTogether() const { return std::ranges::any_of(plan_.needs, &dra::Need::is_shared); }
  [[nodiscard]] std::size_t MostConsumers() const { return plan_.most_consumers.value_or(SIZE_MAX); }

 private:
  [[nodiscard]] Fit CheckListing(const ClusterNode& node) const {
    Constraints constraints = constraints_;
    // On a host the question is what its kubelet would do, whether or not the scheduler would send the pod.
    if (node.source == ClusterNode::Source::kHost) constraints.node_name = node.name();
    if (LacksLabels(node)) {
      constraints.node_selector.clear();
      constraints.node_affinity.reset();
    }
    Fit fit = CheckScheduling(constraints, requests_, node.listing);
    fit.Add(CheckPressure(pod_, constraints, node.listing));
    return fit;
  }

  [[nodiscard]] dra::NodeFacts FactsOf(const ClusterNode& node) const {
    const NodeSummary& summary = node.summary;
    dra::NodeFacts facts{.name = node.name(), .rules = summary.Rules()};
    if (summary.managers) facts.zones = summary.managers->topology.AllZones();
    if (summary.dra) facts.pci_zones = summary.dra->pci_zones;
    if (devices_.version && (!summary.kubelet_version || devices_.version > summary.kubelet_version))
      facts.rules = RulesOf(devices_.version);
    return facts;
  }

  // A node that does not list a resource which others list has none of it, unless DRA may serve it there.
  [[nodiscard]] AdmissionState StateInCluster(const ClusterNode& node) const {
    AdmissionState state = StateOf(node.summary);
    const Result<dra::Catalog>& catalog = devices_.catalog;
    const bool are_classes_known =
        catalog && !(catalog->objects().may_be_partial && catalog->objects().classes.empty());
    if (!state.allocatable || (state.rules.serves_extended_resources_by_dra && !are_classes_known)) return state;
    for (const std::string& name : listed_elsewhere_) (*state.allocatable)[name] += Quantity();
    return state;
  }

  [[nodiscard]] AlignmentOutlook OutlookOn(const ManagerState& managers, const Fit& fit,
                                           const std::optional<dra::NodeClaims>& claims) const {
    const Allocation pinned = Together({fit.placement.begin(), fit.placement.end()},
                                       [this](const std::string& name) { return IsInitContainer(pod_, name); });
    return claims ? claims->OutlookOfAlignment(pinned, managers)
                  : OutlookOf(SpreadOf(pinned, {}, {managers.topology, managers.allocatable, {}}));
  }

  const Pod& pod_;
  const Constraints& constraints_;
  const dra::Cluster& devices_;
  const dra::Plan plan_;
  const ResourceList requests_;
  const std::vector<std::string> listed_elsewhere_;
  std::string why_it_may_abort_;
};

void AddVersionNotes(const std::vector<ClusterNode>& nodes, const Pod& pod, std::vector<std::string>& not_judged) {
  std::set<std::string> notes;
  for (const ClusterNode& node : nodes) {
    if (!node.summary.kubelet_version) continue;
    const KubeletVersion version = node.summary.kubelet_version->WithoutPatch();
    const KubeletVersion nearest = std::clamp(version, kOldestKnownKubelet, kNewestKnownKubelet);
    if (version != nearest) {
      notes.insert("how a kubelet of " + version.ToString() + " differs from " + nearest.ToString() +
                   ", whose rules were used as the " + (version > nearest ? "newest" : "oldest") + " known");
    }
    const std::optional<Pod> trimmed = WithoutDroppedFields(pod, node.summary.Rules());
    if (trimmed && trimmed->pod_level != pod.pod_level)
      notes.insert("spec.resources, which is dropped for a kubelet of " + version.ToString());
    if (trimmed && trimmed->containers != pod.containers)
      notes.insert("the restartPolicy of init containers, which is dropped for a kubelet of " + version.ToString());
  }
  not_judged.insert(not_judged.end(), notes.begin(), notes.end());
}

std::vector<std::string> NotJudged(const std::vector<ClusterNode>& nodes, const Pod& pod,
                                   const Constraints& constraints) {
  std::vector<std::string> not_judged = constraints.not_judged;
  AddVersionNotes(nodes, pod, not_judged);
  const bool selects_nodes = !constraints.node_selector.empty() || constraints.node_affinity;
  if (selects_nodes && std::ranges::any_of(nodes, LacksLabels))
    not_judged.emplace_back("nodeSelector and node affinity, because the Node's labels are unknown");
  return not_judged;
}

Constraints WithAdded(Constraints constraints, const Constraints& added) {
  std::ranges::copy(added.node_selector, std::back_inserter(constraints.node_selector));
  std::ranges::copy(added.tolerations, std::back_inserter(constraints.tolerations));
  std::ranges::copy(added.not_judged, std::back_inserter(constraints.not_judged));
  return constraints;
}

void AddMemoryWarnings(const Pod& pod, std::vector<NodeFit>& nodes) {
  for (NodeFit& judged : nodes) {
    const Result<ManagerSummary>& managers = judged.node->summary.managers;
    if (judged.replicas.first.Fits() && !managers->really_free.empty())
      judged.warnings = MemoryWarnings(*managers, EffectiveResources(pod).requests, judged.replicas);
  }
}

// The verdict on a pod that no node is known to take.
Fit WithoutTaker(const std::vector<NodeFit>& nodes, const Status& unlisted, const Fit& quotas) {
  Fit fit;
  if (nodes.size() == 1) return nodes.front().replicas.first;
  if (!unlisted) fit.MarkUnknown("the nodes are unknown: " + unlisted.error());
  if (unlisted && nodes.empty()) fit.MarkUnknown("there are no nodes");
  const auto is_unknown = [](const NodeFit& node) { return node.replicas.first.verdict == Fit::Verdict::kUnknown; };
  const bool is_open = std::ranges::any_of(nodes, is_unknown);
  if (quotas.verdict == Fit::Verdict::kRefused || is_open || nodes.empty()) fit.Add(quotas);
  if (!fit.Fits()) return fit;
  if (is_open) {
    fit.MarkUnknown("no node is known to take it, and some cannot be judged");
    return fit;
  }
  // Name the check that the pod got furthest to.
  const auto check_of = [](const NodeFit& node) { return node.replicas.first.refused_by; };
  fit.Refuse(check_of(std::ranges::max(nodes, {}, check_of)), "every node refuses it");
  return fit;
}

}  // namespace

ClusterFit FitInCluster(const std::vector<ClusterNode>& nodes, const Status& unlisted, const Pod& pod,
                        const Constraints& written, const QuotaRoom& quotas, const dra::Cluster& devices) {
  const Constraints constraints = WithAdded(written, quotas.added);
  ClusterFit cluster{.not_judged = NotJudged(nodes, pod, constraints)};
  if (quotas.first.refused_by == Fit::RefusedBy::kApiServer) {
    cluster.fit = quotas.first;
    for (const ClusterNode& node : nodes) cluster.nodes.push_back({&node, {quotas.first, 0, quotas.first}});
    return cluster;
  }
  NodeJudge judge(nodes, pod, constraints, devices);
  cluster.nodes.reserve(nodes.size());
  for (const ClusterNode& node : nodes) {
    Result<NodeFit> judged = Attempt([&] { return judge.Judge(node); });
    NodeFit& own = cluster.nodes.emplace_back(judged ? std::move(*judged) : NodeFit{&node});
    if (!judged) own.replicas.first.MarkUnknown(judged.error());
  }
  const std::size_t quota_count = quotas.count.value_or(SIZE_MAX);
  std::size_t most = 0;
  std::size_t on_nodes = 0;
  for (NodeFit& judged : cluster.nodes) {
    Replicas& replicas = judged.replicas;
    replicas.first.Add(judge.VerdictOnAllNodes());
    replicas.first.Add(quotas.first);
    if (!replicas.first.Fits()) replicas = {replicas.first, 0, replicas.first};
    on_nodes += replicas.count;
    if (replicas.count > most)
      std::tie(most, cluster.best, cluster.fit) = std::tuple(replicas.count, judged.node, replicas.first);
    if (replicas.count > quota_count) std::tie(replicas.count, replicas.next) = std::tie(quota_count, quotas.next);
  }
  on_nodes = std::min(judge.KeepsReplicasTogether() ? most : on_nodes, judge.MostConsumers());
  const auto rests_on_topology = [](const NodeFit& each) {
    return each.replicas.first.Fits() && each.node->source == ClusterNode::Source::kTopology;
  };
  if (std::ranges::any_of(cluster.nodes, rests_on_topology))
    cluster.not_judged.emplace_back("unpinned pods and kubelet options, where only a NodeResourceTopology is known");
  AddMemoryWarnings(pod, cluster.nodes);
  cluster.replicas = std::min(on_nodes, quota_count);
  if (on_nodes > quota_count) cluster.quota_limit = quotas.next;
  if (cluster.best == nullptr) cluster.fit = WithoutTaker(cluster.nodes, unlisted, quotas.first);
  return cluster;
}

}  // namespace nodeledger
