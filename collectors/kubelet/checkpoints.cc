#include "collectors/kubelet/checkpoints.h"

#include <algorithm>

#include "support/json.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// The NUMA node under which the device manager records devices that have no topology.
constexpr std::int64_t kNoZone = -1;

// Newer kubelets store the state as a JSON string in "data". The fields beside it are only there for older kubelets.
JsonDocument ParseState(std::string_view text) {
  JsonDocument outer = JsonDocument::Parse(text);
  const std::string inner = outer.root()["data"].Text();
  return inner.empty() ? std::move(outer) : JsonDocument::Parse(inner);
}

bool IsStatic(JsonView state) {
  const JsonView policy = state.Require("policyName");
  const std::string name = ToLower(policy.Text());
  if (name != "static" && name != "none") policy.Fail("unknown policy \"" + policy.Text() + '"');
  return name == "static";
}

CpuSet ReadCpus(JsonView list) {
  const Result<CpuSet> cpus = CpuSet::Parse(list.Text());
  if (!cpus) list.Fail(cpus.error());
  return *cpus;
}

int ReadZoneKey(const std::string& key, JsonView where) {
  const std::optional<int> zone = ParseNumber<int>(key);
  if (!zone) where.Fail('"' + key + "\" is not a NUMA node number");
  return *zone;
}

std::vector<MemoryBlock> ReadBlocks(JsonView list) {
  std::vector<MemoryBlock> blocks;
  for (const JsonView item : list.Items()) {
    MemoryBlock block{.type = item.Require("type").Text(), .bytes = item.Require("size").Unsigned()};
    for (const JsonView zone : item["numaAffinity"].Items()) block.zones.Insert(zone.Integer());
    blocks.push_back(std::move(block));
  }
  std::ranges::sort(blocks);
  return blocks;
}

template <typename Read>
AllocationsByUid ReadEntries(JsonView entries, KnownEntries& known, const Read& read_container) {
  constexpr auto kDigest = &KnownEntries::value_type::first;
  auto members = entries.Members();
  AllocationsByUid pods;
  KnownEntries next;
  next.reserve(members.size());
  for (auto& [uid, containers] : members) {
    auto& [digest, pod] = next.emplace_back(containers.Digest(), PodAllocation());
    const auto same = std::ranges::lower_bound(known, digest, {}, kDigest);
    if (same != known.end() && same->first == digest) {
      pod = same->second;
    } else {
      for (const auto& [name, entry] : containers.Members()) pod[name] = read_container(entry);
    }
    if (!pod.empty()) pods[std::move(uid)] = pod;
  }
  std::ranges::sort(next, {}, kDigest);
  known = std::move(next);
  return pods;
}

}  // namespace

CpuCheckpoint ParseCpuCheckpoint(std::string_view text, KnownEntries& known) {
  const JsonDocument document = ParseState(text);
  const JsonView state = document.root();
  CpuCheckpoint checkpoint{.is_static = IsStatic(state)};
  if (checkpoint.is_static) checkpoint.default_cpus = ReadCpus(state.Require("defaultCpuSet"));
  checkpoint.pods = ReadEntries(state["entries"], known, [](JsonView cpus) { return Allocation{ReadCpus(cpus)}; });
  for (const auto& [uid, pool] : state["podEntries"].Members())
    checkpoint.pods[uid][kPodLevelPool].cpus = ReadCpus(pool["cpuSet"]);
  return checkpoint;
}

MemoryCheckpoint ParseMemoryCheckpoint(std::string_view text, KnownEntries& known) {
  const JsonDocument document = ParseState(text);
  const JsonView state = document.root();
  MemoryCheckpoint checkpoint{.is_static = IsStatic(state)};
  if (!checkpoint.is_static) return checkpoint;
  for (const auto& [zone, node] : state.Require("machineState").Members()) {
    for (const JsonView member : node["cells"].Items())
      checkpoint.groups[ReadZoneKey(zone, node)].Insert(member.Integer());
    for (const auto& [type, table] : node["memoryMap"].Members()) {
      checkpoint.given_to_pods[{ReadZoneKey(zone, node), type}] = table.Require("reserved").Unsigned();
    }
  }
  checkpoint.pods =
      ReadEntries(state["entries"], known, [](JsonView blocks) { return Allocation{.memory = ReadBlocks(blocks)}; });
  for (const auto& [uid, pool] : state["podEntries"].Members()) {
    checkpoint.pods[uid][kPodLevelPool].memory = ReadBlocks(pool["memoryBlocks"]);
  }
  return checkpoint;
}

DeviceCheckpoint ParseDeviceCheckpoint(std::string_view text) {
  const JsonDocument document = JsonDocument::Parse(text);
  DeviceCheckpoint checkpoint;
  for (const JsonView entry : document.root().Require("Data")["PodDeviceEntries"].Items()) {
    Devices& devices = checkpoint.pods[entry.Require("PodUID").Text()][entry.Require("ContainerName").Text()].devices;
    const std::string resource = entry.Require("ResourceName").Text();
    for (const auto& [key, ids] : entry["DeviceIDs"].Members()) {
      const int zone = ReadZoneKey(key, ids);
      for (const std::string& id : ids.Texts()) {
        std::set<std::int64_t>& zones = devices[{resource, id}];
        if (zone != kNoZone) zones.insert(zone);
      }
    }
  }
  return checkpoint;
}

}  // namespace nodeledger
