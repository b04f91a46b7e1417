#include "collectors/objects/object_store.h"

#include <algorithm>

#include "collectors/objects/core_kinds.h"
#include "collectors/objects/idle_mark.h"
#include "quotas/systems.h"

namespace nodeledger {
namespace {

MalformedQuota MalformedQuotaOf(const KindSpec& kind, const PodName& object, std::string uid, std::string problem) {
  const auto [ns, name] = kind.quota_name(object);
  const std::string plain_kind(kind.kind);
  return {{.kind = plain_kind,
           .ns = ns,
           .name = name,
           .id = SubjectOf(kind.KindInIds(), ns, name),
           // An ownerReference cannot cross namespaces.
           .owner = ns == object.ns ? Owner{kind.ApiVersion(), plain_kind, object.name, std::move(uid)} : Owner()},
          SubjectOf(kind.QualifiedKind(), ns, name),
          std::move(problem)};
}

void AddToContents(const std::shared_ptr<const StoredObject>& object, StoreContents& contents) {
  object->AddTo(contents, object);
  if (!object->defects) return;
  Append(contents.cluster.findings, object->defects->findings);
  if (object->defects->quota) contents.cluster.malformed_quotas.push_back(*object->defects->quota);
}

}  // namespace

ObjectStore::ObjectStore(const std::vector<const KindSpec*>& kinds, Settings settings)
    : settings_(std::move(settings)) {
  for (const KindSpec* kind : kinds) {
    const auto decode = [this, kind](JsonView object) {
      Decoded decoded = Decode(*kind, object);
      if (!decoded.object) decoded.object = std::make_shared<StoredObject>();
      decoded.object->defects = std::move(decoded.defects);
      return std::move(decoded.object);
    };
    tables_.emplace_back(kind, std::make_unique<Table>(decode, settings_.on_change));
  }
}

ObjectStore::Table& ObjectStore::TableOf(const KindSpec& kind) const {
  const auto table = std::ranges::find(tables_, &kind, &decltype(tables_)::value_type::first);
  return *tables_.at(table - tables_.begin()).second;
}

kube::Store& ObjectStore::FeedOf(const KindSpec& kind) { return TableOf(kind); }

ObjectStore::Decoded ObjectStore::Decode(const KindSpec& kind, JsonView object, const Status& layout) {
  Decoding decoding{settings_.pods, rules_, pool_};
  Decoded decoded;
  PodName own_name;
  std::string uid;
  Status status = Attempt([&] {
    own_name = kind.NameOf(object);
    // Make a generateName unique with a suffix, as the API server would.
    if (!object["metadata"]["name"]) own_name.name += std::to_string(from_files_.size());
    if (kind.quota_name != nullptr) uid = object["metadata"]["uid"].Text();
    decoding.name = own_name;
    decoded.object = kind.decode(object, decoding);
    if (decoded.object && (kind.quota_name != nullptr || &kind == &kNamespaces))
      decoded.object = WithIdleMark(std::move(decoded.object), kind, own_name, object);
  });
  // Tap invalid objects too, because a capture must include them.
  status.Update(Attempt([&] { settings_.tap.on_object(kind, object); }));
  // A misplaced field is the likely cause of any other fault.
  if (!layout) status = layout;
  if (!status) decoding.problems.push_back(status.error());
  decoded.name = std::move(decoding.name);
  if (decoding.problems.empty()) return decoded;

  decoded.defects = std::make_unique<StoredObject::Defects>();
  const bool is_named = !own_name.name.empty();
  const std::string subject =
      is_named ? SubjectOf(kind.KindInIds(), own_name.ns, own_name.name) : std::string(kind.kind);
  for (const std::string& problem : decoding.problems)
    decoded.defects->findings.push_back({Severity::kError, "invalid-object", subject, problem});
  if (kind.quota_name != nullptr && is_named)
    decoded.defects->quota = MalformedQuotaOf(kind, own_name, std::move(uid), decoding.problems.front());
  return decoded;
}

bool ObjectStore::AddFromFile(const KindSpec& kind, JsonView object, const std::string& origin, const Status& layout) {
  Decoded decoded = Decode(kind, object, layout);
  for (const Finding& finding : decoded.defects ? decoded.defects->findings : Findings())
    findings_of_files_.push_back(
        {finding.severity, finding.code, finding.subject, (origin.empty() ? "" : origin + ": ") + finding.message});
  if (!decoded.object) return !decoded.defects;
  const KindSpec& stands_for = kind.alias_of == nullptr ? kind : *kind.alias_of;
  std::shared_ptr<const StoredObject>& stored = from_files_[{&stands_for, decoded.name}];
  if (stored && !origin.empty() && stands_for.quota_name != nullptr && *stored != *decoded.object) {
    findings_of_files_.push_back({Severity::kError, "duplicate-name",
                                  SubjectOf(stands_for.KindInIds(), decoded.name.ns, decoded.name.name),
                                  origin + ": it conflicts with an earlier definition, and the later one is used"});
  }
  stored = std::move(decoded.object);
  return !decoded.defects;
}

ObjectStore::View ObjectStore::Read() const {
  View view;
  ClusterSnapshot& cluster = view.contents.cluster;
  cluster.quotas.systems = QuotaSystemFactories();
  cluster.quotas.pods.emplace();
  cluster.findings = findings_of_files_;
  for (const auto& [kind, table] : tables_) {
    Table::View listed = table->Read();
    if (kind == &kPods) {
      cluster.pods.reserve(listed.objects.size());
      cluster.quotas.pods->reserve(listed.objects.size());
    }
    for (const auto& object : listed.objects) AddToContents(object, view.contents);
    view.health.emplace_back(kind, std::move(listed.health));
  }
  for (const auto& [name, object] : from_files_) AddToContents(object, view.contents);
  const Result<ResourceList> allocatable = Attempt([&view] {
    ResourceList total;
    for (const auto& node : view.contents.nodes) total += node->allocatable;
    return total;
  });
  if (allocatable && !view.contents.nodes.empty()) cluster.quotas.cluster_allocatable = *allocatable;
  return view;
}

}  // namespace nodeledger
