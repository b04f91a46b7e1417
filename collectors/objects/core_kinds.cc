#include "collectors/objects/core_kinds.h"

#include <algorithm>

#include "accounting/pods/pod_cost.h"
#include "collectors/dra/kinds.h"
#include "collectors/objects/admission_decoder.h"
#include "collectors/objects/node_decoder.h"
#include "collectors/objects/node_usage_decoder.h"
#include "collectors/objects/pod_decoder.h"
#include "kinds/fields.h"
#include "quotas/systems.h"

namespace nodeledger {
namespace {

using Presence = KindSpec::Presence;

// A pod of our own node.
struct OwnPod {
  Pod pod;
  std::optional<ClusterPod> summary;  // if charges are wanted, and its amounts could be read

  bool operator==(const OwnPod&) const = default;
};

void AddClusterPod(std::shared_ptr<const ClusterPod> pod, StoreContents& contents) {
  contents.cluster.quotas.pods->emplace_back(pod, &pod->charge);
  contents.cluster.pods.push_back(std::move(pod));
}

void AddOwnPod(std::shared_ptr<const OwnPod> own, StoreContents& contents) {  // NOLINT(*-unnecessary-value-param)
  contents.own_pods.emplace_back(own, &own->pod);
  if (own->summary) AddClusterPod({own, &*own->summary}, contents);
}

void AddNode(std::shared_ptr<const Node> node, StoreContents& contents) { contents.nodes.push_back(std::move(node)); }

// NOLINTNEXTLINE(*-unnecessary-value-param): StoreAs fixes the signature
void AddNamespace(std::shared_ptr<const Namespace> space, StoreContents& contents) {
  contents.cluster.quotas.namespaces[space->name] = *space;
}

void AddNodeUsage(std::shared_ptr<const NodeUsage> usage, StoreContents& contents) {
  contents.cluster.node_usages.push_back(std::move(usage));
}

std::shared_ptr<const ClusterPod::Omissions> OmissionsOf(const Pod& pod, JsonView object) {
  ClusterPod::Omissions omissions{pod.name.Subject(), OmittedQuotaKeys(pod)};
  if (omissions.keys.empty()) return nullptr;
  omissions.workload = ControllerOf(object, pod.name).value_or(omissions.workload);
  return std::make_shared<ClusterPod::Omissions>(std::move(omissions));
}

std::shared_ptr<StoredObject> StorePod(JsonView object, Decoding& decoding) {
  const PodInterest& interest = decoding.pods;
  Pod pod = DecodePod(object, decoding.rules);
  pod.name = decoding.name;
  std::optional<ClusterPod> summary;
  if (!pod.validity) {
    decoding.problems.push_back(pod.validity.error());
  } else if (interest.charges) {
    summary = {ChargeOf(pod), pod.node, interest.omissions ? OmissionsOf(pod, object) : nullptr, pod.uid};
    decoding.pool.Share(*summary);
  }
  if (!interest.own_node.empty() && pod.node == interest.own_node)
    return StoreAs<AddOwnPod>(OwnPod{std::move(pod), std::move(summary)});
  return summary ? StoreAs<AddClusterPod>(*std::move(summary)) : nullptr;
}

// Long annotations, such as kubectl's copy of the object, would cost much memory, and no selector repeats one.
LabelSet ReadPairs(JsonView map) {
  constexpr std::size_t kLongestSelectable = 256;
  LabelSet pairs;
  for (const auto& [key, value] : map.Members()) {
    std::string text = value.Text();
    if (text.size() <= kLongestSelectable && !key.ends_with("/last-applied-configuration"))
      pairs.emplace(key, std::move(text));
  }
  return pairs;
}

std::shared_ptr<StoredObject> StoreNamespace(JsonView object, Decoding& decoding) {
  const JsonView metadata = object["metadata"];
  Namespace space{.name = decoding.name.name,
                  .uid = metadata["uid"].Text(),
                  .is_terminating = static_cast<bool>(metadata["deletionTimestamp"]),
                  .opt_in = ReadOptIn(object)};
  ReadMarks(metadata, &QuotaSystemSpec::namespace_labels, &QuotaSystemSpec::namespace_annotations, space.labels);
  Namespace::Selectable selectable{ReadPairs(metadata["labels"]), ReadPairs(metadata["annotations"])};
  const bool has_all_labels = selectable.labels.erase(kNamespaceNameLabel) != 0;
  space.is_redacted = !has_all_labels && metadata["resourceVersion"];
  if (selectable != Namespace::Selectable())
    space.selectable_if_any = std::make_shared<const Namespace::Selectable>(std::move(selectable));
  return StoreAs<AddNamespace>(std::move(space));
}

template <void (*kAdd)(JsonView, AdmissionRules&)>
std::shared_ptr<StoredObject> StoreAsRule(JsonView object, Decoding& decoding) {
  kAdd(object, decoding.rules);
  return nullptr;
}

constexpr std::string_view kCapturedOfPod = R"(
    metadata{labels{app.kubernetes.io/name pod-template-hash} ownerReferences{kind name controller}
             annotations{kubernetes.io/config.hash kubernetes.io/config.mirror}}
    spec{nodeName runtimeClassName priorityClassName activeDeadlineSeconds overhead resources resourceClaims
         containers{name restartPolicy resources ports{hostPort}} initContainers{name restartPolicy resources ports{hostPort}}
         nodeSelector tolerations hostNetwork schedulerName schedulingGates{} topologySpreadConstraints{whenUnsatisfiable}
         volumes{persistentVolumeClaim{} ephemeral{}}
         affinity{
           nodeAffinity{requiredDuringSchedulingIgnoredDuringExecution}
           podAffinity{
             requiredDuringSchedulingIgnoredDuringExecution{namespaces namespaceSelector{}}
             preferredDuringSchedulingIgnoredDuringExecution{podAffinityTerm{namespaces namespaceSelector{}}}}
           podAntiAffinity{
             requiredDuringSchedulingIgnoredDuringExecution{namespaces namespaceSelector{}}
             preferredDuringSchedulingIgnoredDuringExecution{podAffinityTerm{namespaces namespaceSelector{}}}}}}
    status{phase reason qosClass resources allocatedResources conditions{type reason}
           resourceClaimStatuses extendedResourceClaimStatus{resourceClaimName}
           containerStatuses{name containerID resources allocatedResources state{*{}}}
           initContainerStatuses{name containerID resources allocatedResources state{*{}}}
           ephemeralContainerStatuses{name containerID state{*{}}}})";

}  // namespace

const KindSpec kPods{.versions = "v1",
                     .kind = "Pod",
                     .resource = "pods",
                     .presence = Presence::kRequired,
                     .decode = StorePod,
                     .captured = kCapturedOfPod};

// Only some quota systems need the Nodes, so the aggregator can work without them.
const KindSpec kNodes{
    .versions = "v1",
    .kind = "Node",
    .resource = "nodes",
    .scope = KindSpec::Scope::kCluster,
    .decode = [](JsonView node, Decoding& /*decoding*/) { return StoreAs<AddNode>(DecodeNode(node)); },
    .captured =
        "spec{taints unschedulable} "
        "status{capacity allocatable nodeInfo{kubeletVersion} conditions{type status reason}}"};

const KindSpec kNamespaces{.versions = "v1",
                           .kind = "Namespace",
                           .resource = "namespaces",
                           .scope = KindSpec::Scope::kCluster,
                           .presence = Presence::kRequired,
                           .decode = StoreNamespace};

const KindSpec kNodeUsages{
    .group = "nodeledger.io",
    .versions = "v1alpha1",
    .kind = "NodeUsage",
    .resource = "nodeusages",
    .scope = KindSpec::Scope::kCluster,
    .presence = Presence::kRequired,
    .decode = [](JsonView usage, Decoding& /*decoding*/) { return StoreAs<AddNodeUsage>(DecodeNodeUsage(usage)); },
    .captured =
        "metadata{creationTimestamp generation managedFields{time}} spec{reportedAt heartbeatSeconds enforcement "
        "pods}"};

const KindSpec kRuntimeClasses{.group = "node.k8s.io",
                               .versions = "v1",
                               .kind = "RuntimeClass",
                               .resource = "runtimeclasses",
                               .scope = KindSpec::Scope::kCluster,
                               .decode = StoreAsRule<AddRuntimeClass>,
                               .captured = "overhead scheduling",
                               .layout = "-handler overhead!{podFixed#} scheduling!{nodeSelector$ tolerations}"};

const KindSpec kLimitRanges{.versions = "v1",
                            .kind = "LimitRange",
                            .resource = "limitranges",
                            .decode = StoreAsRule<AddLimitRange>,
                            .captured = "spec{limits}",
                            .layout = "spec!{limits!{type max# min# default# defaultRequest# maxLimitRequestRatio#}}"};

const KindSpec kPriorityClasses{.group = "scheduling.k8s.io",
                                .versions = "v1",
                                .kind = "PriorityClass",
                                .resource = "priorityclasses",
                                .scope = KindSpec::Scope::kCluster,
                                .decode = StoreAsRule<AddPriorityClass>,
                                .captured = "value globalDefault preemptionPolicy",
                                .layout = "value globalDefault preemptionPolicy -description"};

const std::vector<const KindSpec*>& KindsInFiles() {
  static const std::vector<const KindSpec*> kKinds = [] {
    std::vector<const KindSpec*> kinds = QuotaKinds();
    kinds.insert(kinds.begin(), {&kPods, &kNodes, &kNamespaces, &kRuntimeClasses, &kLimitRanges, &kPriorityClasses});
    kinds.insert(kinds.end(), kKindsOfDra.begin(), kKindsOfDra.end());
    return kinds;
  }();
  return kKinds;
}

// NodeUsages come before Pods, so that each pod in a report is also in the list of pods.
std::vector<const KindSpec*> KindsOfAggregator() {
  std::vector<const KindSpec*> kinds = {&kNodeUsages, &kPods, &kNamespaces, &kNodes};
  std::ranges::copy_if(QuotaKinds(), std::back_inserter(kinds), [](const KindSpec* kind) {
    return kind->presence == Presence::kRequired || kind->presence == Presence::kOptional;
  });
  return kinds;
}

kube::Collection CollectionOf(const KindSpec& kind, std::string field_selector) {
  const std::vector<std::string> paths = kind.Paths();
  return {paths.front(), std::move(field_selector), {paths.begin() + 1, paths.end()}, kind.replays_changes, "",
          kind.page_size};
}

kube::Collection PodsOfNode(const std::string& node_name) {
  return CollectionOf(kPods, kube::FieldEquals("spec.nodeName", node_name));
}

kube::Collection NodeNamed(const std::string& node_name) {
  return CollectionOf(kNodes, kube::FieldEquals("metadata.name", node_name));
}

}  // namespace nodeledger
