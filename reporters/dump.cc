#include "reporters/dump.h"

#include <cmath>

#include "reporters/json_output.h"
#include "reporters/topology/wire.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

// To the nearest millicore: finer digits of a measured rate are noise.
std::optional<Quantity> Millicores(std::optional<Quantity> rate) {
  if (!rate) return std::nullopt;
  return Quantity::Millis(
      static_cast<std::int64_t>((rate->nanos() + Quantity::kNanosPerMilli / 2) / Quantity::kNanosPerMilli));
}

Json UseJson(const Use& use) { return Json::Object().Set(kCpu, Millicores(use.cpu)).Set(kMemory, use.memory); }

Json SourcesJson(const Ledger& ledger) {
  Json sources = Json::Object();
  for (const SourceStatus& source : ledger.sources) {
    Json status = Json::Object().Set("ok", source.error.empty());
    if (!source.error.empty()) status.Set("error", source.error);
    sources.Set(source.name, std::move(status));
  }
  return sources;
}

Json ZoneJson(const Zone& zone) {
  const auto figures = [](const ZoneResource& resource) {
    return Json::Object()
        .Set("capacity", resource.capacity)
        .Set("allocatable", resource.allocatable)
        .Set("available", resource.available);
  };
  const SharedPool& pool = zone.shared_pool;
  return Json::Object()
      .Set("id", zone.id)
      .Set("cpus", zone.cpus)
      .Set("distances", ObjectOf(zone.distances))
      .Set("resources", ObjectOf(zone.resources, figures))
      .Set("memoryGroup", zone.memory_group)
      .Set("sharedPool",
           Json::Object().Set("cpus", pool.cpus).Set("requested", pool.requested).Set("used", Millicores(pool.used)));
}

Json CgroupJson(const CgroupSample* cgroup) {
  if (cgroup == nullptr) return {};
  return Json::Object()
      .Set("path", '/' + cgroup->path)
      .Set("cpuLimit", cgroup->cpu_limit)
      .Set("memoryLimit", cgroup->memory_limit)
      .Set("cpus", cgroup->cpus);
}

Json UsageJson(const Measured& measured) {
  const auto share = measured.throttled ? std::optional(std::round(*measured.throttled * 1e4) / 1e4) : std::nullopt;
  Json usage = UseJson(measured.use).Set("throttled", share);
  const CgroupSample* cgroup = measured.sample;
  usage.Set("hugepages", cgroup == nullptr ? Json() : ObjectOf(cgroup->hugepages, Quantity::Bytes));
  const auto stalled = [](const Stall& stall) { return stall.basis_points / 1e4; };
  usage.Set("pressure", cgroup == nullptr || cgroup->pressure.empty() ? Json() : ObjectOf(cgroup->pressure, stalled));
  return usage;
}

Json PodUsageJson(const PodEntry& pod, const std::vector<Zone>& zones) {
  Json usage = UsageJson(pod.measured).Set("oomKills", pod.oom_kills);
  const ZoneUse by_zone = UseByZone(pod, zones);
  usage.Set("zones", pod.measured.sample == nullptr ? Json() : ObjectOf(by_zone.zones, UseJson));
  return std::move(usage).Set("zonesError", Json::TextOrNull(by_zone.why_no_cpu));
}

Json ContainerJson(const ContainerEntry& container) {
  return Json::Object()
      .Set("name", container.name)
      .Set("exclusiveCpus", container.exclusive_cpus)
      .Set("cgroup", CgroupJson(container.measured.sample))
      .Set("usage", UsageJson(container.measured));
}

Json PodJson(const PodEntry& entry, const std::vector<Zone>& zones) {
  const Pod* pod = entry.pod;
  const auto& effective = entry.effective;
  return Json::Object()
      .Set("namespace", entry.name ? Json(entry.name->ns) : Json())
      .Set("name", entry.name ? Json(entry.name->name) : Json())
      .Set("uid", Json::TextOrNull(pod == nullptr ? entry.kubelet_uid : pod->uid))
      .Set("qos", entry.qos ? Json(ToString(*entry.qos)) : Json())
      .Set("phase", pod == nullptr ? Json() : Json(ToString(pod->phase)))
      .Set("runtimeClass", pod == nullptr ? Json() : Json::TextOrNull(pod->runtime_class))
      .Set("requests", effective ? ObjectOf(effective->requests) : Json())
      .Set("limits", effective ? ObjectOf(effective->limits) : Json())
      .Set("overhead", Json::Object()
                           .Set("declared", pod != nullptr && effective ? ObjectOf(pod->overhead) : Json())
                           .Set("measured", UseJson(entry.overhead)))
      .Set("exclusiveCpus", entry.exclusive_cpus)
      .Set("cgroup", CgroupJson(entry.measured.sample))
      .Set("usage", PodUsageJson(entry, zones))
      .Set("containers", ArrayOf(entry.containers, ContainerJson))
      .Set("quotas", ArrayOf(entry.quotas));
}

Json RuntimeClassJson(const RuntimeClassEntry& entry) {
  return Json::Object()
      .Set("name", entry.name)
      .Set("pods", entry.pods)
      .Set("declared", ObjectOf(entry.declared))
      .Set("mean", UseJson(entry.mean))
      .Set("peak", UseJson(entry.peak))
      .Set("oomKills", entry.oom_kills);
}

Json QuotaResourceJson(const QuotaResource& resource) {
  Json json = Json::Object()
                  .Set("capacity", resource.capacity)
                  .Set("allocatable", resource.allocatable)
                  .Set("used", resource.used)
                  .Set("available", resource.available)
                  .Set("boundBy", Json::TextOrNull(resource.bound_by));
  if (const auto& share = resource.fair_share)
    json.Set("fairShare", share->computed).Set("publishedFairShare", share->published);
  return json;
}

Json QuotaJson(const QuotaEntry& quota) {
  return Json::Object()
      .Set("id", quota.id)
      .Set("kind", quota.kind)
      .Set("namespace", quota.ns)
      .Set("name", quota.name)
      .Set("parent", Json::TextOrNull(quota.parent))
      .Set("resources", ObjectOf(quota.resources, QuotaResourceJson))
      .Set("usage", UseJson(quota.usage).Set("nodes", ArrayOf(quota.measured_nodes)).Set("pods", quota.measured_pods));
}

Json FindingJson(const Finding& finding) {
  return Json::Object()
      .Set("severity", ToString(finding.severity))
      .Set("code", finding.code)
      .Set("subject", finding.subject)
      .Set("message", finding.message);
}

}  // namespace

std::string Dump(const Ledger& ledger, const TopologySettings& settings) {
  const std::optional<TopologyObject> topology = BuildTopologyObject(ledger, settings);
  return Json::Object()
      .Set("schemaVersion", kDumpSchemaVersion)
      .Set("node", ledger.snapshot->node_name)
      .Set("sources", SourcesJson(ledger))
      .Set("zones", ArrayOf(ledger.zones, ZoneJson))
      .Set("pods", ArrayOf(ledger.pods, [&ledger](const PodEntry& pod) { return PodJson(pod, ledger.zones); }))
      .Set("runtimeClasses", ArrayOf(ledger.runtime_classes, RuntimeClassJson))
      .Set("quotas", ArrayOf(ledger.quotas, QuotaJson))
      .Set("findings", ArrayOf(ledger.findings, FindingJson))
      .Set("nodeResourceTopology", topology ? TopologyJson(*topology) : Json())
      .Indented();
}

}  // namespace nodeledger
