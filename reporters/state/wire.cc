#include "reporters/state/wire.h"

#include <fmt/format.h>

#include <algorithm>

#include "kinds/fields.h"
#include "reporters/dump.h"
#include "reporters/state/dra_wire.h"
#include "reporters/state/notation.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

constexpr std::int64_t kStateVersion = 1;
constexpr std::int64_t kLongestLifetimeSeconds = 86'400;

void SetUnlessEmpty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object.Set(key, text);
}

template <std::ranges::range Texts>
void ListUnlessEmpty(Json& object, const char* key, const Texts& texts) {
  if (!texts.empty()) object.Set(key, ArrayOf(texts));
}

Status ReadProblem(JsonView field) { return field ? Failure{field.Text()} : Status(); }

template <typename Read>
auto ReadText(JsonView field, const Read& read) {
  const std::string text = field.Text();
  auto value = Attempt([&] { return read(text); });
  if (!value) field.Fail(value.error());
  return std::move(*value);
}

CpuSet ReadIds(JsonView field) { return ReadText(field, ReadIdList); }

Json KubeletJson(const NodeSummary& summary) {
  Json kubelet = Json::Object();
  if (summary.kubelet_version) kubelet.Set("version", *summary.kubelet_version);
  if (!summary.managers) return std::move(kubelet).Set("error", summary.managers.error());
  const ManagerSummary& managers = *summary.managers;
  kubelet.Set("cpuManager", managers.active.cpu).Set("memoryManager", managers.active.memory);
  SetUnlessEmpty(kubelet, "checkpointError", managers.completeness.error());
  ListUnlessEmpty(kubelet, "partlyUnhealthy", managers.partly_unhealthy);
  if (!managers.config) return std::move(kubelet).Set("configError", managers.config.error());
  std::vector<std::string> options = managers.config->unknown_cpu_options;
  for (const PolicyOption& option : kPolicyOptions) {
    if ((*managers.config).*option.is_on) options.emplace_back(option.name);
  }
  ListUnlessEmpty(kubelet, "options", options);
  ListUnlessEmpty(kubelet, "unknownTopologyOptions", managers.config->unknown_topology_options);
  if (!managers.config->feature_gates.empty()) kubelet.Set("featureGates", ObjectOf(managers.config->feature_gates));
  return std::move(kubelet)
      .Set("policy", managers.config->topology_policy)
      .Set("scope", managers.config->topology_scope);
}

Result<KubeletConfig> ReadPublishedConfig(JsonView kubelet) {
  if (kubelet["configError"]) return Failure{kubelet["configError"].Text()};
  KubeletConfig config{kubelet.Require("policy").Text(), kubelet.Require("scope").Text()};
  if (!IsKnownTopologyPolicy(config)) kubelet.Fail("its policy or scope is unknown");
  for (const std::string& option : kubelet["options"].Texts()) TurnOn(option, config, config.unknown_cpu_options);
  config.unknown_topology_options = kubelet["unknownTopologyOptions"].Texts();
  for (const auto& [gate, is_on] : kubelet["featureGates"].Members()) config.feature_gates[gate] = is_on.Boolean();
  return config;
}

Json CpusJson(const ManagerSummary& managers) {
  const Topology& topology = managers.topology;
  Json cpus = Json::Object()
                  .Set("online", topology.online)
                  .Set("allocatable", managers.allocatable_cpus)
                  .Set("held", managers.held_cpus);
  SetUnlessEmpty(cpus, "isolated", topology.isolated.ToString());
  return std::move(cpus)
      .Set("cores", ArrayOf(WriteCpuGroups(topology.cores)))
      .Set("caches", ArrayOf(WriteCpuGroups(topology.caches)))
      .Set("sockets", ArrayOf(WriteCpuGroups(topology.sockets)));
}

void ReadCpus(JsonView cpus, ManagerSummary& managers) {
  Topology& topology = managers.topology;
  topology.online = ReadIds(cpus.Require("online"));
  topology.isolated = ReadIds(cpus["isolated"]);
  managers.allocatable_cpus = ReadIds(cpus.Require("allocatable"));
  managers.held_cpus = ReadIds(cpus.Require("held"));
  for (const auto& [name, groups] :
       {std::pair("cores", &topology.cores), {"caches", &topology.caches}, {"sockets", &topology.sockets}}) {
    const std::vector<std::string> runs = cpus[name].Texts();
    Result<std::vector<CpuSet>> read = Attempt([&] { return ReadCpuGroups(runs, topology.online); });
    if (!read) cpus[name].Fail(read.error());
    *groups = std::move(*read);
  }
}

Json MemoryOfZoneJson(const MemoryByZone& amounts, int zone) {
  Json json = Json::Object();
  for (const auto& [key, bytes] : amounts) {
    if (key.first == zone) json.Add(key.second, Quantity::Bytes(bytes));
  }
  return json;
}

Json StateZoneJson(const NumaNode& zone, const ManagerSummary& managers) {
  Json capacity = Json::Object().Set(kMemory, Quantity::Bytes(zone.memory_bytes));
  for (const auto& [size, pages] : zone.hugepages) {
    if (pages != 0) capacity.Add(HugePagesName(size), Quantity::Bytes(size * pages));
  }
  Json json = Json::Object()
                  .Set("id", zone.id)
                  .Set("cpus", zone.cpus)
                  .Set("distances", ObjectOf(zone.distances))
                  .Set("capacity", std::move(capacity));
  if (zone.is_emulated) json.Set("emulated", true);
  if (!managers.active.memory) return json;
  if (managers.memory_groups.contains(zone.id)) json.Set("memoryGroup", managers.memory_groups.at(zone.id));
  if (std::ranges::any_of(managers.really_free, [&zone](const auto& each) { return each.first.first == zone.id; }))
    json.Set("reallyFree", MemoryOfZoneJson(managers.really_free, zone.id));
  return std::move(json)
      .Set("allocatable", MemoryOfZoneJson(managers.allocatable_memory, zone.id))
      .Set("held", MemoryOfZoneJson(managers.held_memory, zone.id));
}

void ReadCapacity(JsonView capacity, NumaNode& zone) {
  for (const auto& [name, amount] : capacity.Members()) {
    const std::uint64_t bytes = ReadText(amount, ReadByteCount);
    if (name == kMemory) zone.memory_bytes = bytes;
    if (!IsHugePages(name)) continue;
    const std::uint64_t size = ReadByteCount(name.substr(name.find('-') + 1));
    if (size == 0) amount.Fail("its pages have no size");
    zone.hugepages[size] = bytes / size;
  }
}

void ReadMemoryOfZone(JsonView map, int zone, MemoryByZone& amounts) {
  for (const auto& [name, amount] : map.Members()) amounts[{zone, name}] = ReadText(amount, ReadByteCount);
}

void ReadStateZones(JsonView list, ManagerSummary& managers) {
  std::vector<NumaNode>& zones = managers.topology.nodes;
  CpuSet seen;
  for (const JsonView item : list.Items()) {
    const auto id =
        static_cast<int>(ReadBetween(item.Require("id"), zones.empty() ? 0 : zones.back().id + 1, ZoneSet::kMaxId));
    NumaNode& zone = zones.emplace_back(NumaNode{id, ReadIds(item["cpus"])});
    if (seen.Intersects(zone.cpus) || !managers.topology.online.Includes(zone.cpus))
      item["cpus"].Fail("some are offline, or in another zone");
    seen |= zone.cpus;
    zone.is_emulated = item["emulated"].Boolean();
    for (const auto& [other, distance] : item["distances"].Members()) {
      const std::optional<int> other_id = ParseNumber<int>(other);
      if (!other_id) distance.Fail("its key is not a zone");
      zone.distances[*other_id] = distance.Unsigned();
    }
    ReadCapacity(item["capacity"], zone);
    ReadMemoryOfZone(item["allocatable"], id, managers.allocatable_memory);
    ReadMemoryOfZone(item["held"], id, managers.held_memory);
    ReadMemoryOfZone(item["reallyFree"], id, managers.really_free);
    if (item["memoryGroup"]) managers.memory_groups[id] = ReadIds(item["memoryGroup"]);
  }
  if (zones.empty()) list.Fail("is empty");
}

Json DevicePoolJson(const std::pair<const DeviceKind, DevicePool>& entry) {
  const auto& [kind, pool] = entry;
  Json json = Json::Object()
                  .Set("resource", kind.first)
                  .Set("zones", ArrayOf(kind.second))
                  .Set("healthy", pool.healthy)
                  .Set("free", pool.free);
  if (pool.held_but_unhealthy != 0) json.Set("heldButUnhealthy", pool.held_but_unhealthy);
  return json;
}

void ReadDevicePools(JsonView list, ManagerSummary& managers) {
  std::int64_t room = kMostDevices;
  for (const JsonView item : list.Items()) {
    DeviceKind kind{item.Require("resource").Text(), {}};
    for (const JsonView zone : item["zones"].Items()) kind.second.insert(zone.Integer());
    const std::int64_t healthy = ReadBetween(item["healthy"], 0, room);
    const std::int64_t unhealthy = ReadBetween(item["heldButUnhealthy"], 0, room - healthy);
    room -= healthy + unhealthy;
    managers.devices[kind] = {static_cast<std::size_t>(healthy),
                              static_cast<std::size_t>(ReadBetween(item["free"], 0, healthy)),
                              static_cast<std::size_t>(unhealthy)};
  }
}

Result<ManagerSummary> ReadManagers(JsonView spec) {
  const JsonView kubelet = spec.Require("kubelet");
  if (kubelet["error"]) return Failure{kubelet["error"].Text()};
  ManagerSummary managers{
      .config = ReadPublishedConfig(kubelet),
      .active = {kubelet.Require("cpuManager").Boolean(), kubelet.Require("memoryManager").Boolean()},
      .completeness = ReadProblem(kubelet["checkpointError"])};
  for (const std::string& resource : kubelet["partlyUnhealthy"].Texts()) managers.partly_unhealthy.insert(resource);
  ReadCpus(spec.Require("cpus"), managers);
  ReadStateZones(spec.Require("zones"), managers);
  ReadDevicePools(spec["devices"], managers);
  return managers;
}

std::vector<PodSummary> ReadPodSummaries(JsonView map) {
  const std::vector<std::pair<std::string, JsonView>> members = map.Members();
  std::vector<PodSummary> pods;
  pods.reserve(members.size());
  std::size_t devices = 0;
  for (const auto& member : members) {
    pods.push_back(
        ReadText(member.second, [&member](const std::string& text) { return ReadPodSummary(member.first, text); }));
    for (const ContainerGrant& grant : pods.back().grants) {
      for (const auto& [kind, count] : grant.devices) devices += count;
    }
    // An init container's devices are counted again for the container that reuses them.
    if (devices > 4 * kMostDevices) map.Fail("they hold more devices than any node has");
  }
  return pods;
}

Finding ReadFinding(JsonView item) {
  Finding finding{Severity::kWarning, item.Require("code").Text(), item["subject"].Text(), item["message"].Text()};
  for (const Severity severity : {Severity::kError, Severity::kInfo}) {
    if (item["severity"].Text() == ToString(severity)) finding.severity = severity;
  }
  return finding;
}

}  // namespace

JsonOutput NodeStateSpec(const PublishedState& state) {
  const NodeSummary& summary = state.summary;
  Json spec = Json::Object().Set("version", kStateVersion).Set("lifetimeSeconds", state.lifetime.count());
  if (state.is_stopped) spec.Set("stopped", true);
  SetUnlessEmpty(spec, "problem", state.currency.error());
  spec.Set("kubelet", KubeletJson(summary));
  if (summary.managers) {
    const ManagerSummary& managers = *summary.managers;
    spec.Set("cpus", CpusJson(managers));
    spec.Set("zones", ArrayOf(managers.topology.nodes,
                              [&managers](const NumaNode& zone) { return StateZoneJson(zone, managers); }));
    if (!managers.devices.empty()) spec.Set("devices", ArrayOf(managers.devices, DevicePoolJson));
  }
  if (std::optional<Json> dra = DraStateJson(summary.dra)) spec.Set("dra", *std::move(dra));
  if (summary.allocatable) spec.Set("allocatable", ObjectOf(*summary.allocatable));
  SetUnlessEmpty(spec, "allocatableError", summary.allocatable.error());
  Json pods = Json::Object();
  for (std::size_t i = 0; i < summary.pods.size(); ++i) {
    const PodSummary& pod = summary.pods[i];
    // A pod that was replaced by one of the same name can hold something for a moment longer.
    const bool is_namesake = i > 0 && summary.pods[i - 1].label == pod.label;
    pods.Add(is_namesake ? fmt::format("{} ({})", pod.label, i) : pod.label, WritePodSummary(pod));
  }
  spec.Set("pods", std::move(pods)).Set("otherRequests", ObjectOf(summary.other_requests));
  if (!summary.findings.empty()) spec.Set("findings", ArrayOf(summary.findings, FindingJson));
  if (summary.omitted_findings != 0) spec.Set("omittedFindings", summary.omitted_findings);
  return spec;
}

PublishedState DecodeNodeStateSpec(JsonView spec) {
  const JsonView version = spec.Require("version");
  if (version.Integer() != kStateVersion)
    version.Fail("this release reads version " + std::to_string(kStateVersion) + " only");
  const Status total = ReadProblem(spec["allocatableError"]);
  NodeSummary summary{.kubelet_version = KubeletVersion::Parse(spec["kubelet"]["version"].Text()),
                      .managers = ReadManagers(spec),
                      .allocatable = total ? Result(ReadAmounts(spec.Require("allocatable"))) : total.failure(),
                      .pods = ReadPodSummaries(spec["pods"]),
                      .other_requests = ReadAmounts(spec["otherRequests"]),
                      .omitted_findings = static_cast<std::size_t>(ReadBetween(spec["omittedFindings"], 0, INT32_MAX)),
                      .dra = DecodeDraState(spec["dra"])};
  for (const JsonView item : spec["findings"].Items()) summary.findings.push_back(ReadFinding(item));
  return {std::move(summary), ReadProblem(spec["problem"]),
          std::chrono::seconds(ReadBetween(spec.Require("lifetimeSeconds"), 1, kLongestLifetimeSeconds)),
          spec["stopped"].Boolean()};
}

}  // namespace nodeledger
