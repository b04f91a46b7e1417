#include "reporters/topology/wire.h"

#include <algorithm>

#include "reporters/publishing/objects.h"

namespace nodeledger {
namespace {

TopologyObject::Attributes ReadAttributes(JsonView list) {
  TopologyObject::Attributes attributes;
  for (const JsonView item : list.Items()) attributes.emplace_back(item["name"].Text(), item["value"].Text());
  return attributes;
}

// The CRD's pattern accepts some text that is not a quantity.
// Such text reads as -1, which never equals a figure of ours, so the next write replaces it.
Quantity ReadZoneAmount(JsonView field) {
  const Result<Quantity> amount = Quantity::Parse(field.Text());
  return amount ? *amount : Quantity::Units(-1);
}

TopologyObject::Zone ReadZone(JsonView item) {
  TopologyObject::Zone zone{.name = item["name"].Text(), .type = item["type"].Text(), .parent = item["parent"].Text()};
  zone.attributes = ReadAttributes(item["attributes"]);
  for (const JsonView cost : item["costs"].Items())
    zone.costs.emplace_back(cost["name"].Text(), cost["value"].Integer());
  for (const JsonView resource : item["resources"].Items()) {
    zone.resources.push_back({resource["name"].Text(), ReadZoneAmount(resource["capacity"]),
                              ReadZoneAmount(resource["allocatable"]), ReadZoneAmount(resource["available"])});
  }
  return zone;
}

bool IsExportersAnnotation(std::string_view name) {
  return name == "topology.node.k8s.io/fingerprint" || name.starts_with("k8stopoawareschedwg/");
}

std::string LatestOtherWriter(JsonView managed_fields) {
  std::pair<std::string, std::string> latest;  // time, manager
  for (const JsonView entry : managed_fields.Items()) {
    const JsonView fields = entry["fieldsV1"];
    const bool owns_content = fields["f:zones"] || fields["f:attributes"] || fields["f:topologyPolicies"];
    const auto is_exporters = [](const auto& field) {
      return IsExportersAnnotation(field.first.substr(field.first.find(':') + 1));
    };
    const bool owns_ours = fields["f:metadata"]["f:ownerReferences"] ||
                           std::ranges::any_of(fields["f:metadata"]["f:annotations"].Members(), is_exporters);
    if (entry["manager"].Text() == kube::kFieldManager || (!owns_content && !owns_ours)) continue;
    latest = std::max(latest, {(owns_content ? "1" : "0") + entry["time"].Text(), entry["manager"].Text()});
  }
  return latest.second;
}

bool HasOurZones(JsonView managed_fields) {
  return std::ranges::any_of(managed_fields.Items(), [](JsonView entry) {
    return entry["manager"].Text() == kube::kFieldManager && entry["fieldsV1"]["f:zones"];
  });
}

template <typename Pairs>
JsonOutput NamesAndValues(const Pairs& pairs) {
  JsonOutput list = JsonOutput::Array();
  for (const auto& [name, value] : pairs) list.Append(JsonOutput::Object().Set("name", name).Set("value", value));
  return list;
}

JsonOutput PublishedZoneJson(const TopologyObject::Zone& zone) {
  JsonOutput json = JsonOutput::Object().Set("name", zone.name).Set("type", zone.type);
  if (!zone.costs.empty()) json.Set("costs", NamesAndValues(zone.costs));
  if (!zone.attributes.empty()) json.Set("attributes", NamesAndValues(zone.attributes));
  if (zone.resources.empty()) return json;
  return std::move(json).Set("resources", ArrayOf(zone.resources, [](const TopologyObject::Resource& resource) {
                               return JsonOutput::Object()
                                   .Set("name", resource.name)
                                   .Set("capacity", resource.capacity)
                                   .Set("allocatable", resource.allocatable)
                                   .Set("available", resource.available);
                             }));
}

JsonOutput Metadata(const TopologyObject& object) {
  JsonOutput metadata = JsonOutput::Object().Set("name", object.name);
  if (!object.annotations.empty()) metadata.Set("annotations", ObjectOf(object.annotations));
  if (object.owner_uid.empty()) return metadata;
  return std::move(metadata).Set("ownerReferences", OwnersJson({"v1", "Node", object.name, object.owner_uid}));
}

JsonOutput Whole(const TopologyObject& object, JsonOutput metadata) {
  JsonOutput json = JsonOutput::Object()
                        .Set("apiVersion", "topology.node.k8s.io/v1alpha2")
                        .Set("kind", "NodeResourceTopology")
                        .Set("metadata", std::move(metadata));
  if (!object.policies.empty()) json.Set("topologyPolicies", ArrayOf(object.policies));
  return std::move(json)
      .Set("attributes", NamesAndValues(object.attributes))
      .Set("zones", ArrayOf(object.zones, PublishedZoneJson));
}

}  // namespace

bool StoredTopology::Shows(const TopologyObject& wanted) const {
  return stale_annotations.empty() && (wanted.owner_uid.empty() || wanted.owner_uid == object.owner_uid) &&
         wanted.policies == object.policies && wanted.attributes == object.attributes && wanted.zones == object.zones;
}

StoredTopology DecodeTopology(JsonView object) {
  const JsonView metadata = object["metadata"];
  StoredTopology stored{{metadata["resourceVersion"].Text(), HasOurZones(metadata["managedFields"]),
                         LatestOtherWriter(metadata["managedFields"])},
                        {.name = metadata["name"].Text(),
                         .policies = object["topologyPolicies"].Texts(),
                         .attributes = ReadAttributes(object["attributes"])}};
  for (const JsonView zone : object["zones"].Items()) stored.object.zones.push_back(ReadZone(zone));
  // An object is garbage-collected only when all its owners are gone.
  // With a second owner, leave owner_uid empty, so that our next write makes the Node the only owner.
  const std::vector<JsonView> owners = metadata["ownerReferences"].Items();
  if (owners.size() == 1 && owners[0]["kind"].Text() == "Node") stored.object.owner_uid = owners[0]["uid"].Text();
  for (const auto& [name, value] : metadata["annotations"].Members()) {
    if (IsExportersAnnotation(name)) stored.stale_annotations.push_back(name);
  }
  return stored;
}

std::optional<StoredTopology> FetchTopology(kube::Api& api, const std::string& name) {
  const std::optional<JsonDocument> object = kube::FindObject(api, TopologyPath(name));
  return object ? std::optional(DecodeTopology(object->root())) : std::nullopt;
}

JsonOutput TopologyJson(const TopologyObject& object) { return Whole(object, Metadata(object)); }

JsonOutput TopologyPatch(const StoredTopology& stored, const TopologyObject& wanted) {
  JsonOutput metadata = Metadata(wanted).Set("resourceVersion", stored.version);
  JsonOutput annotations = JsonOutput::Object();
  for (const std::string& name : stored.stale_annotations) annotations.Set(name, {});
  for (const auto& [name, value] : wanted.annotations) annotations.Set(name, value);
  if (!stored.stale_annotations.empty()) metadata.Set("annotations", std::move(annotations));
  JsonOutput patch = Whole(wanted, std::move(metadata));
  if (wanted.policies.empty()) patch.Set("topologyPolicies", {});
  return patch;
}

}  // namespace nodeledger
