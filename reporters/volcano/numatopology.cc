#include "reporters/volcano/numatopology.h"

#include "reporters/publishing/objects.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

Json CpuDetailJson(const Topology& topology) {
  std::map<int, std::map<std::string, int>> details;
  const auto set = [&details](const CpuSet& cpus, const char* key, int id) {
    for (const int cpu : id == 0 ? CpuSet() : cpus) details[cpu][key] = id;
  };
  for (const int cpu : topology.online) details[cpu];
  for (const NumaNode& zone : topology.nodes) set(zone.cpus, "numa", zone.id);
  for (std::size_t i = 0; i < topology.socket_ids.size(); ++i)
    set(topology.sockets[i], "socket", topology.socket_ids[i]);
  for (std::size_t i = 0; i < topology.core_ids.size(); ++i) set(topology.cores[i], "core", topology.core_ids[i]);
  return ObjectOf(details, [](const std::map<std::string, int>& ids) { return ObjectOf(ids); });
}

// The scheduler keeps its own reservation for a pod until the pod shows here.
Json PodAllocationsJson(const Holdings& holdings) {
  std::multimap<PodName, Json> pods;
  for (const auto& [holder, held] : holdings.pods) {
    if (holder.name == nullptr || CpusOf(held).empty()) continue;
    Json containers = Json::Array();
    for (const auto& [name, own] : held) {
      if (!own.cpus.empty())
        containers.Append(Json::Object().Set("name", name).Set("allocations", Json::Object().Set(kCpu, own.cpus)));
    }
    Json pod = Json::Object()
                   .Set("namespace", holder.name->ns)
                   .Set("name", holder.name->name)
                   .Set("containerAllocations", std::move(containers));
    if (holder.pod != nullptr) pod.Set("uid", holder.pod->uid);
    pods.emplace(*holder.name, std::move(pod));
  }
  Json list = Json::Array();
  for (auto& [name, pod] : pods) list.Append(std::move(pod));
  return list;
}

// A merge patch that turns `stored` into `wanted`.
Json Replacing(JsonView stored, JsonView wanted) {
  if (!stored.IsObject() || !wanted.IsObject()) return Json::CopyOf(wanted);
  Json patch = Json::Object();
  for (const auto& [name, value] : stored.Members()) {
    if (!wanted[name]) patch.Add(name, {});
  }
  for (const auto& [name, value] : wanted.Members()) {
    if (Json::CopyOf(value).Compact() != Json::CopyOf(stored[name]).Compact())
      patch.Add(name, Replacing(stored[name], value));
  }
  return patch;
}

Json WithSpec(const Numatopology& object, Json metadata, Json spec) {
  metadata.Set("name", object.name);
  if (!object.owner_uid.empty())
    metadata.Set("ownerReferences", OwnersJson({"v1", "Node", object.name, object.owner_uid}));
  return Json::Object()
      .Set("apiVersion", "nodeinfo.volcano.sh/v1alpha1")
      .Set("kind", NumatopologyFormat::kKind)
      .Set("metadata", std::move(metadata))
      .Set("spec", std::move(spec));
}

std::string FreeCpusIn(const Numatopology& object) {
  const JsonDocument spec = JsonDocument::Parse(object.spec);
  return '"' + spec.root()["numares"][kCpu]["allocatable"].Text() + '"';
}

}  // namespace

Numatopology BuildNumatopology(const ZoneLedger& ledger) {
  const Snapshot& snapshot = *ledger.snapshot;
  const Topology& topology = *snapshot.topology;
  Json policies = Json::Object().Set("CPUManagerPolicy", ledger.managers->cpu ? "static" : "none");
  if (snapshot.kubelet.config) policies.Set("TopologyManagerPolicy", snapshot.kubelet.config->topology_policy);
  // From `resReserved`, Volcano would guess which CPUs are reserved. So those are left out of the free ones instead.
  const CpuSet free = (snapshot.kubelet.pod_resources->allocatable->cpus & topology.online) - ledger.holdings.cpus;
  Json cpus = Json::Object().Set("allocatable", free).Set("capacity", topology.online.size());
  const JsonDocument spec = JsonDocument::Parse(Json::Object()
                                                    .Set("policies", std::move(policies))
                                                    .Set("numares", Json::Object().Set(kCpu, std::move(cpus)))
                                                    .Set("cpuDetail", CpuDetailJson(topology))
                                                    .Set("podAllocations", PodAllocationsJson(ledger.holdings))
                                                    .Compact());
  return {snapshot.node_name, snapshot.node ? snapshot.node->uid : "", Json::CopyOf(spec.root()).Compact()};
}

StoredNumatopology NumatopologyFormat::Decode(JsonView object) {
  const JsonView metadata = object["metadata"];
  Stored stored{{metadata["resourceVersion"].Text()},
                {metadata["name"].Text(), "", Json::CopyOf(object["spec"]).Compact()}};
  for (const JsonView entry : metadata["managedFields"].Items()) {
    if (!entry["fieldsV1"]["f:spec"]["f:numares"]) continue;
    const std::string manager = entry["manager"].Text();
    if (manager == kube::kFieldManager) {
      stored.is_ours = true;
    } else {
      stored.writer = manager;
    }
  }
  const std::vector<JsonView> owners = metadata["ownerReferences"].Items();
  if (owners.size() == 1) stored.object.owner_uid = owners.front()["uid"].Text();
  return stored;
}

JsonOutput NumatopologyFormat::Encode(const Object& object) {
  const JsonDocument spec = JsonDocument::Parse(object.spec);
  return WithSpec(object, Json::Object(), Json::CopyOf(spec.root()));
}

JsonOutput NumatopologyFormat::Patch(const Stored& stored, const Object& object) {
  const JsonDocument before = JsonDocument::Parse(stored.object.spec);
  const JsonDocument after = JsonDocument::Parse(object.spec);
  return WithSpec(object, Json::Object().Set("resourceVersion", stored.version),
                  Replacing(before.root(), after.root()));
}

std::string NumatopologyFormat::DescribeChange(const Stored& stored, const Object& object) {
  return "free CPUs " + FreeCpusIn(stored.object) + " -> " + FreeCpusIn(object);
}

}  // namespace nodeledger
