#include "collectors/objects/object_lister.h"

#include <fmt/format.h>

#include <algorithm>

#include "accounting/dra/catalog.h"
#include "collectors/dra/kinds.h"
#include "collectors/objects/core_kinds.h"
#include "quotas/resource_quota/system.h"
#include "quotas/systems.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// So many names make a label selector of a few kilobytes.
constexpr std::size_t kMostNamesInSelector = 50;
// Beyond so many requests, one for the whole cluster is quicker.
constexpr std::size_t kMostNamespacesListedApart = 1000;

using Queries = std::vector<ObjectQuery>;

Queries InEach(const KindSpec& kind, const std::set<std::string>& namespaces) {
  Queries queries;
  for (const std::string& ns : namespaces) queries.push_back({&kind, ns});
  return queries;
}

// The quotas of the system that every cluster has count only the pods of their own namespace.
bool IsBuiltIn(const KindSpec& kind) { return kind.presence == KindSpec::Presence::kRequired; }

const Quota* RootOf(const QuotaSystem& system, std::size_t quota) {
  const Quota* root = &system.quotas()[system.PoolsAllQuotas() ? 0 : quota];
  while (root->parent) root = &system.quotas()[*root->parent];
  return root;
}

std::set<const Quota*> TreesOf(const QuotaLedger& ledger, const Binding& pod) {
  std::set<const Quota*> roots;
  for (const LedgerSystem& system : ledger.systems) {
    std::vector<std::size_t> bound;
    system.model->Bind(pod.AsPod(), bound);
    for (const std::size_t quota : bound) roots.insert(RootOf(*system.model, quota));
  }
  return roots;
}

ObjectQuery PodsLabelled(std::string_view label, const std::set<std::string>& values) {
  const bool are_few = values.size() <= kMostNamesInSelector;
  return {.kind = &kPods,
          .label_selector = are_few ? fmt::format("{} in ({})", label, fmt::join(values, ",")) : std::string(label)};
}

// Selects every pod that can be charged in a tree that has one of the wanted quotas.
Queries PodsOfTrees(const QuotaInputs& inputs, const std::set<Binding>& pods, std::set<std::string> namespaces) {
  const QuotaLedger ledger = ComputeQuotas(inputs, {});
  std::set<const Quota*> roots;
  std::multimap<const Quota*, const Quota*> members;
  for (const Binding& pod : pods) roots.merge(TreesOf(ledger, pod));
  for (const LedgerSystem& system : ledger.systems) {
    for (std::size_t i = 0; i < system.model->quotas().size(); ++i) {
      const auto member = members.emplace(RootOf(*system.model, i), &system.model->quotas()[i]);
      if (namespaces.contains(member->second->ns)) roots.insert(member->first);
    }
  }
  const auto is_charged = [&](const Binding& pod) {
    return std::ranges::any_of(TreesOf(ledger, pod), [&roots](const Quota* root) { return roots.contains(root); });
  };
  for (const auto& [name, space] : inputs.namespaces) {
    if (is_charged({.ns = name})) namespaces.insert(name);
  }
  for (const auto& [root, quota] : members) {
    if (roots.contains(root)) namespaces.insert(quota->namespaces.begin(), quota->namespaces.end());
  }
  if (namespaces.size() > kMostNamespacesListedApart) return {{&kPods}};
  Queries queries = InEach(kPods, namespaces);
  // A label can put a pod of any namespace in a quota.
  for (const std::string_view label : KeysOfQuotas(&QuotaSystemSpec::pod_labels)) {
    std::set<std::string> names;
    for (const auto& [root, quota] : members) {
      if (roots.contains(root) && is_charged({{.labels = {{std::string(label), quota->name}}}}))
        names.insert(quota->name);
    }
    if (!names.empty()) queries.push_back(PodsLabelled(label, names));
  }
  return queries;
}

class Lister {
 public:
  Lister(ObjectSource& source, const ListScope& scope, const ObjectTap& tap)
      : source_(source), scope_(scope), tap_(tap), store_(KindsInFiles(), {{scope.node_name}, tap}) {
    for (const Binding& pod : scope.quotas_of) namespaces_.insert(pod.ns);
  }

  ClusterObjects Run() && {
    if (scope_.admission_defaults) {
      ListForQuotas(kRuntimeClasses);
      ListForQuotas(kLimitRanges);
      // A replay can tell that these are missing, because every cluster has some.
      ListAll(kPriorityClasses);
    }
    const Queries for_quotas = scope_.quotas ? ListQuotas() : Queries();
    const std::string& name = scope_.node_name;
    const Status node =
        name.empty() || has_all_nodes_ ? Status() : List(kNodes, {ObjectQuery::Named(kNodes, "", name)});

    kube::Store& feed = BeginList(kPods);
    const bool has_charged_pods = !for_quotas.empty() && NoteForQuotas(Feed(feed, for_quotas));
    const bool has_own_pods = name.empty() || (has_charged_pods && namespaces_.empty());
    const Status pods = has_own_pods ? Status() : Feed(feed, {{&kPods, "", "spec.nodeName", name}});
    feed.EndList();

    const Status devices = ListDra();
    if (!for_quotas.empty() && HasQuotaForClaims()) ListClaims();

    ClusterObjects objects = ClusterObjectsOf(store_, name);
    objects.dra->has_all_claims = objects.quotas->has_all_claims = all_claims_ && *all_claims_;
    if (!devices) objects.dra = devices.failure();
    if (!node) objects.node = node.failure();
    if (!pods) objects.pods = pods.failure();
    if (!has_all_nodes_) objects.quotas->cluster_allocatable.reset();
    if (!has_charged_pods) objects.quotas->pods.reset();
    if (has_only_built_in_) objects.quotas->systems = {resource_quota::Spec().make_system};
    objects.quotas->completeness = completeness_;
    return objects;
  }

 private:
  kube::Store& BeginList(const KindSpec& kind) {
    kube::Store& feed = store_.FeedOf(kind);
    feed.BeginList();
    tap_.on_list(kind);
    return feed;
  }

  Status Feed(kube::Store& feed, const Queries& queries) {
    Status status;
    for (const ObjectQuery& query : queries) {
      // Only a list of everything replaces what came before it.
      const bool is_whole = query.ns.empty() && query.field.empty() && query.label_selector.empty();
      const auto begin = [&] {
        if (is_whole) BeginList(*query.kind);
      };
      status.Update(source_.List(query, {begin, [&feed](JsonView object) { feed.Listed(object); }}));
    }
    return status;
  }

  Status List(const KindSpec& kind, const Queries& queries) {
    kube::Store& feed = BeginList(kind);
    Status status = Feed(feed, queries);
    for (const HeldObject& held : scope_.laid_over) {
      if (held.kind == &kind) feed.Listed(held.object.root());
    }
    if (status) feed.EndList();
    return status;
  }

  // On failure, marks the quotas as incomplete and returns false.
  bool NoteForQuotas(const Status& status) {
    if (!status && completeness_.error().find(status.error()) == std::string::npos)
      completeness_ = Failure{completeness_.error() + (completeness_ ? "" : "; ") + status.error()};
    return status.ok();
  }

  bool ListForQuotas(const KindSpec& kind) { return NoteForQuotas(ListAll(kind)); }

  // True if none of the pods in question names a queue of the system.
  [[nodiscard]] bool IsUnnamed(const QuotaSystemSpec& system) const {
    const std::string keys = std::string(system.pod_labels) + ' ' + std::string(system.pod_annotations);
    const auto names_it = [&keys](const Binding& pod) {
      return std::ranges::any_of(Split(keys, ' '),
                                 [&pod](std::string_view key) { return pod.traits.labels.contains(key); });
    };
    return system.mark_new_pod != nullptr && !system.pod_labels.empty() &&
           std::ranges::none_of(scope_.quotas_of, names_it);
  }

  // False if the quotas of other systems cannot be trusted either.
  bool ListOfSystem(const QuotaSystemSpec& system, const KindSpec& kind) {
    const Status status = ListAll(kind);
    if (status.Is(Failure::Kind::kInvalid)) {
      store_.AddFinding({Severity::kError, "unknown-version", kind.KindInIds(), status.error()});
      if (!namespaces_.empty() && !system.renders_all_bounds && !IsUnnamed(system)) NoteForQuotas(status);
      return true;
    }
    if (system.renders_all_bounds && !namespaces_.empty()) return status.ok();
    return NoteForQuotas(status);
  }

  [[nodiscard]] bool HasAny(bool (*is_wanted)(const KindSpec*)) const {
    return std::ranges::any_of(QuotaKinds(),
                               [&](const KindSpec* kind) { return is_wanted(kind) && store_.CountOf(*kind) != 0; });
  }

  // Returns the queries for the pods that the quotas count.
  Queries ListQuotas() {
    const auto declares_quota = [](const KindSpec* kind) {
      return kind->quota_name != nullptr || kind->presence == KindSpec::Presence::kCommandsOnly;
    };
    bool is_readable = true;
    for (const QuotaSystemSpec& system : QuotaSystems()) {
      for (const KindSpec& kind : system.kinds)
        is_readable = (IsBuiltIn(kind) || ListOfSystem(system, kind)) && is_readable;
    }
    // Part of a tree would give wrong figures, so whoever may not read all of it gets only the built-in quotas.
    has_only_built_in_ = !namespaces_.empty() && (!is_readable || !HasAny(declares_quota));
    for (const KindSpec* kind : QuotaKinds()) {
      if (IsBuiltIn(*kind))
        NoteForQuotas(List(*kind, has_only_built_in_ ? InEach(*kind, namespaces_) : Queries{{kind}}));
    }
    const bool wants_pods = HasAny(declares_quota) || scope_.pods_without_quotas;
    if (has_only_built_in_) return wants_pods ? InEach(kPods, namespaces_) : Queries();
    // A check of the whole cluster needs the Namespaces even without quotas, because a Namespace can have an opt-in.
    const bool has_namespaces = (wants_pods || scope_.node_name.empty()) && ListForQuotas(kNamespaces);
    has_all_nodes_ = HasAny([](const KindSpec* kind) { return kind->needs_all_nodes; }) && ListForQuotas(kNodes);
    if (!wants_pods) return {};
    if (namespaces_.empty() || !has_namespaces) return {{&kPods}};
    return PodsOfTrees(store_.Read().contents.cluster.quotas, scope_.quotas_of, namespaces_);
  }

  Status ListAll(const KindSpec& kind) { return List(kind, {{&kind}}); }

  Status ListClaims() {
    if (!all_claims_) all_claims_ = ListAll(kResourceClaims);
    return *all_claims_;
  }

  [[nodiscard]] bool HasQuotaForClaims() const {
    const StoreContents contents = store_.Read().contents;
    return std::ranges::any_of(
        contents.cluster.quotas.objects.Unsorted<ResourceQuota>(), [](const ResourceQuota* quota) {
          return std::ranges::any_of(quota->hard,
                                     [](const auto& key) { return key.name.ends_with(kDeviceClassKeySuffix); });
        });
  }

  Status ListDra() {
    if (scope_.claims.empty()) return scope_.devices_of_node ? ListDevicesOfNode() : Status();
    if (Status classes = ListAll(kDeviceClasses); !classes) return classes;
    const dra::Catalog classes(store_.Read().contents.dra);
    const auto is_served = [&classes](const std::string& name) { return classes.ClassServing(name) != nullptr; };
    if (scope_.claims.namespaces.empty() && !scope_.claims.has_own_classes &&
        std::ranges::none_of(scope_.claims.resources, is_served))
      return scope_.devices_of_node ? ListDevicesOfNode() : Status();
    Status status = List(kResourceClaimTemplates, InEach(kResourceClaimTemplates, scope_.claims.namespaces));
    status.Update(ListAll(kResourceSlices));
    status.Update(ListAll(kDeviceTaintRules));
    status.Update(ListClaims());
    return status;
  }

  Status ListDevicesOfNode() {
    if (Status slices = List(kResourceSlices, {{&kResourceSlices, "", "spec.nodeName", scope_.node_name}}); !slices)
      return slices;
    std::set<PodName> names;
    for (const auto& pod : store_.Read().contents.own_pods) {
      for (const PodClaim& named : pod->claims) {
        if (!named.claim.empty() && !HasEnded(pod->phase)) names.insert({pod->name.ns, named.claim});
      }
    }
    if (names.empty() && store_.CountOf(kResourceSlices) == 0) return {};
    // The agent's role has neither these, nor the right to list claims.
    ListAll(kDeviceTaintRules);
    if (scope_.admission_defaults) {
      ListAll(kDeviceClasses);
      ListAll(kResourceClaimTemplates);
    }
    if (!ListClaims().Is(Failure::Kind::kForbidden)) return ListClaims();
    Queries named;
    for (const PodName& name : names) named.push_back(ObjectQuery::Named(kResourceClaims, name.ns, name.name));
    return List(kResourceClaims, named);
  }

  ObjectSource& source_;
  const ListScope& scope_;
  const ObjectTap& tap_;
  ObjectStore store_;
  std::set<std::string> namespaces_;  // empty for all
  Status completeness_;
  std::optional<Status> all_claims_;  // empty until they have been listed
  bool has_all_nodes_ = false;
  bool has_only_built_in_ = false;
};

}  // namespace

ClusterObjects ListClusterObjects(ObjectSource& source, const ListScope& scope, const ObjectTap& tap) {
  return Lister(source, scope, tap).Run();
}

}  // namespace nodeledger
