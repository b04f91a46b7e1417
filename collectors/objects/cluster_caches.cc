#include "collectors/objects/cluster_caches.h"

#include "accounting/pod_cost.h"
#include "collectors/objects/elastic_quota_decoder.h"
#include "collectors/objects/fields.h"
#include "collectors/objects/kinds.h"
#include "collectors/objects/node_usage_decoder.h"
#include "collectors/objects/pod_decoder.h"
#include "collectors/objects/resource_quota_decoder.h"
#include "collectors/objects/tenant_decoder.h"

namespace nodeledger {
namespace {

std::shared_ptr<const ClusterPod::Omissions> OmissionsOf(const Pod& pod, JsonView object) {
  ClusterPod::Omissions omissions{pod.name.Subject(), OmittedQuotaKeys(pod)};
  if (omissions.keys.empty()) return nullptr;
  for (const JsonView owner : object["metadata"]["ownerReferences"].Items()) {
    if (owner["controller"].Boolean())
      omissions.workload = owner["kind"].Text() + '/' + pod.name.ns + '/' + owner["name"].Text();
  }
  return std::make_shared<ClusterPod::Omissions>(std::move(omissions));
}

ClusterPod DecodeClusterPod(JsonView object, bool with_omissions) {
  const Pod pod = DecodePod(object);
  if (!pod.defect.empty()) throw FieldError(pod.defect);
  return {ChargeOf(pod), pod.node, with_omissions ? OmissionsOf(pod, object) : nullptr, pod.uid};
}

enum class Need { kAlways, kIfInstalled };

// Reads one cache after another, and keeps what is wrong with them.
class Gathering {
 public:
  explicit Gathering(Findings& findings) : findings_(findings) {}

  // False if the kind's objects are unknown.
  bool Judge(const kube::WatchHealth& watch, const Kind& kind, Need need) {
    const bool is_missing = watch.error && watch.error->status() == kube::kNotFound;
    if ((watch.has_listed && !watch.error) || (is_missing && need == Need::kIfInstalled)) return true;
    health_.is_complete = false;
    if (need == Need::kAlways || !watch.error) health_.is_usable = false;
    if (watch.error && health_.problem.empty())
      health_.problem = is_missing ? kube::MissingCrd(kind.name).what() : watch.error->what();
    return false;
  }

  template <typename Cache, typename Take>
  bool Read(const Cache& cache, const Kind& kind, Need need, const Take& take) {
    const auto view = cache.Read();
    for (const auto& object : view.objects) {
      if (object->finding) findings_.push_back(*object->finding);
      if (object->value)
        take(std::shared_ptr<const typename decltype(object->value)::value_type>(object, &*object->value));
    }
    return Judge(view.health, kind, need);
  }

  [[nodiscard]] const ClusterCaches::Health& health() const { return health_; }

 private:
  Findings& findings_;
  ClusterCaches::Health health_;
};

template <typename T>
auto CopyInto(std::vector<T>& list) {
  return [&list](const std::shared_ptr<const T>& object) { list.push_back(*object); };
}

}  // namespace

template <typename Decode>
auto ClusterCaches::Tolerating(const char* kind, Decode decode) {
  return [kind, decode](JsonView object) -> Decoded<decltype(decode(object))> {
    const std::size_t version = std::hash<std::string>()(object["metadata"]["resourceVersion"].Text());
    try {
      return {decode(object), nullptr, version};
    } catch (const std::runtime_error& error) {
      return {.finding = std::make_shared<Finding>(
                  Finding{Severity::kError, "invalid-object", SubjectOf(kind, object), error.what()}),
              .version = version};
    }
  };
}

ClusterCaches::ClusterCaches(bool with_omissions)
    : pods_(Tolerating(kPods.name, [with_omissions](JsonView pod) { return DecodeClusterPod(pod, with_omissions); })),
      resource_quotas_(Tolerating(kResourceQuotas.name, DecodeResourceQuota)),
      namespaces_(Tolerating(kNamespaces.name, DecodeNamespace)),
      node_usages_(DecodeNodeUsage),
      nodes_(Tolerating(kNodes.name, DecodeNode)),
      koordinator_quotas_(Tolerating(
          kKoordinatorQuotas.name,
          [](JsonView quota) { return DecodeKoordinatorQuota(quota, [](const std::string& /*ignored*/) {}); })),
      plugin_quotas_(Tolerating(kPluginQuotas.name, DecodePluginQuota)),
      tenants_(Tolerating(kTenants.name, DecodeTenant)),
      gpu_classes_(Tolerating(kGpuClasses.name, DecodeGpuClass)) {}

std::vector<ClusterCaches::Feed> ClusterCaches::Feeds() {
  const auto feed = [](const Kind& kind, kube::Store& store) { return Feed{{kind.path}, &store}; };
  return {feed(kPods, pods_),
          feed(kResourceQuotas, resource_quotas_),
          feed(kNamespaces, namespaces_),
          feed(kNodeUsages, node_usages_),
          feed(kNodes, nodes_),
          feed(kKoordinatorQuotas, koordinator_quotas_),
          feed(kPluginQuotas, plugin_quotas_),
          feed(kTenants, tenants_),
          feed(kGpuClasses, gpu_classes_)};
}

ClusterCaches::Health ClusterCaches::Fill(ClusterSnapshot& snapshot) const {
  Gathering gathering(snapshot.findings);
  QuotaInputs& quotas = snapshot.quotas;

  // Reports first: a pod that one of them has is then among the pods too.
  auto usages = node_usages_.Read();
  gathering.Judge(usages.health, kNodeUsages, Need::kAlways);
  snapshot.node_usages = std::move(usages.objects);
  quotas.pods.emplace();
  gathering.Read(pods_, kPods, Need::kAlways, [&](std::shared_ptr<const ClusterPod> pod) {
    quotas.pods->emplace_back(pod, &pod->charge);
    snapshot.pods.push_back(std::move(pod));
  });
  gathering.Read(resource_quotas_, kResourceQuotas, Need::kAlways, CopyInto(quotas.resource_quotas));
  gathering.Read(namespaces_, kNamespaces, Need::kAlways,
                 [&](const auto& space) { quotas.namespaces[space->name] = *space; });
  gathering.Read(koordinator_quotas_, kKoordinatorQuotas, Need::kIfInstalled, CopyInto(quotas.koordinator_quotas));
  gathering.Read(plugin_quotas_, kPluginQuotas, Need::kIfInstalled, CopyInto(quotas.plugin_quotas));
  gathering.Read(tenants_, kTenants, Need::kIfInstalled, CopyInto(quotas.tenants));
  gathering.Read(gpu_classes_, kGpuClasses, Need::kIfInstalled,
                 [&](const auto& gpus) { quotas.class_resources[gpus->name] = gpus->resource; });

  const Result<ResourceList> allocatable = Attempt([&] {
    ResourceList total;
    const bool is_known =
        gathering.Read(nodes_, kNodes, Need::kIfInstalled, [&total](const auto& node) { total += node->allocatable; });
    return is_known ? total : ResourceList();
  });
  if (allocatable && !allocatable->empty()) quotas.cluster_allocatable = *allocatable;
  return gathering.health();
}

}  // namespace nodeledger
