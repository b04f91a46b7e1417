#include "collectors/objects/object_set.h"

#include <algorithm>

#include "collectors/objects/elastic_quota_decoder.h"
#include "collectors/objects/fields.h"
#include "collectors/objects/resource_quota_decoder.h"
#include "collectors/objects/tenant_decoder.h"
#include "support/text.h"

namespace nodeledger {
namespace {

template <typename Map>
auto TakeValues(Map& map) {
  std::vector<typename Map::mapped_type> values;
  values.reserve(map.size());
  while (!map.empty()) values.push_back(std::move(map.extract(map.begin()).mapped()));
  return values;
}

}  // namespace

bool ObjectSet::ShapesPods(const ObjectType& type) { return type.Is(kRuntimeClasses) || type.Is(kLimitRanges); }

void ObjectSet::Add(const ObjectType& type, JsonView object, const std::string& origin) {
  const Result<bool> counts = Attempt([&] { return Decode(type, object, origin); });
  const Result<bool> tapped = tap_ && (!counts || *counts) ? Attempt([&] { return tap_(type, object), true; }) : true;
  if (!counts || !tapped) AddInvalid(SubjectOf(type.kind, object), origin, counts ? tapped.error() : counts.error());
}

void ObjectSet::AddInvalid(const std::string& subject, const std::string& origin, const std::string& problem) {
  findings_.push_back({Severity::kError, "invalid-object", subject, (origin.empty() ? "" : origin + ": ") + problem});
}

template <typename Object>
void ObjectSet::Keep(Named<Object>& kept, Object object, const char* kind, const std::string& origin) {
  const PodName name{object.ns, object.name};
  if (const auto earlier = kept.find(name); earlier != kept.end() && earlier->second != object && !origin.empty()) {
    findings_.push_back({Severity::kError, "duplicate-name", std::string(kind) + '/' + name.ns + '/' + name.name,
                         origin + ": it is defined again, differently; this definition counts"});
  }
  kept[name] = std::move(object);
}

bool ObjectSet::Decode(const ObjectType& type, JsonView object, const std::string& origin) {
  if (type.Is(kPods)) {
    AddPod(object, origin);
  } else if (type.Is(kNodes)) {
    nodes_[ReadName(object).name] = DecodeNode(object);
  } else if (type.Is(kNamespaces)) {
    rest_.namespaces[ReadName(object).name] = DecodeNamespace(object);
  } else if (ShapesPods(type)) {
    AddAdmissionDefaults(type, object, defaults_);
  } else if (type.Is(kResourceQuotas)) {
    Keep(resource_quotas_, DecodeResourceQuota(object), "ResourceQuota", origin);
  } else if (type.Is(kPluginQuotas)) {
    Keep(plugin_quotas_, DecodePluginQuota(object), "ElasticQuota", origin);
  } else if (type.Is(kKoordinatorQuotas)) {
    const auto on_ignored = [&](const std::string& problem) {
      AddInvalid(SubjectOf(type.kind, object), origin, problem);
    };
    Keep(koordinator_quotas_, DecodeKoordinatorQuota(object, on_ignored), "ElasticQuota", origin);
  } else if (type.Is(kTenants)) {
    Keep(tenants_, DecodeTenant(object), "Tenant", origin);
  } else if (type.Is("helm.toolkit.fluxcd.io", "HelmRelease")) {
    if (std::optional<Tenant> tenant = DecodeTenantRelease(object))
      Keep(tenants_, *std::move(tenant), "Tenant", origin);
  } else if (type.Is(kGpuClasses)) {
    GpuClass gpus = DecodeGpuClass(object);
    rest_.class_resources[gpus.name] = std::move(gpus.resource);
  } else {
    return false;
  }
  return true;
}

void ObjectSet::AddPod(JsonView object, const std::string& origin) {
  Pod pod = DecodePod(object, defaults_);
  if (!object["metadata"]["name"]) pod.name.name += std::to_string(charges_.size());  // as generateName would
  const PodName name = pod.name;
  if (pod.defect.empty()) {
    charges_[name] = std::make_shared<const PodCharge>(ChargeOf(pod));
  } else {
    AddInvalid(name.Subject(), origin, pod.defect);
  }
  if (pod.node == node_name_ && !node_name_.empty()) own_pods_[name] = std::make_shared<const Pod>(std::move(pod));
}

bool ObjectSet::HasQuotas() const {
  return !resource_quotas_.empty() || !koordinator_quotas_.empty() || !plugin_quotas_.empty() || !tenants_.empty();
}

ClusterObjects ObjectSet::Take() && {
  ClusterObjects objects{
      .pods = TakeValues(own_pods_), .findings = std::move(findings_), .defaults = std::move(defaults_)};
  // A pod can come in two lists.
  std::ranges::sort(objects.findings);
  objects.findings.erase(std::unique(objects.findings.begin(), objects.findings.end()), objects.findings.end());
  const auto own = nodes_.find(node_name_);
  objects.node = own == nodes_.end() ? Result<Node>(NoSuchNode(node_name_)) : own->second;

  const Result<ResourceList> allocatable = Attempt([this] {
    ResourceList total;
    for (const auto& [name, node] : nodes_) total += node.allocatable;
    return total;
  });
  if (allocatable && !nodes_.empty()) rest_.cluster_allocatable = *allocatable;
  rest_.pods = TakeValues(charges_);
  rest_.resource_quotas = TakeValues(resource_quotas_);
  rest_.koordinator_quotas = TakeValues(koordinator_quotas_);
  rest_.plugin_quotas = TakeValues(plugin_quotas_);
  rest_.tenants = TakeValues(tenants_);
  objects.quotas = std::move(rest_);
  return objects;
}

void AddAdmissionDefaults(const ObjectType& type, JsonView object, AdmissionDefaults& defaults) {
  if (type.Is(kRuntimeClasses)) AddRuntimeClass(object, defaults);
  if (type.Is(kLimitRanges)) AddLimitRange(object, defaults);
}

}  // namespace nodeledger
