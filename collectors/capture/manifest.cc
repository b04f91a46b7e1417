#include "collectors/capture/manifest.h"

#include <algorithm>

#include "cgroups/cap_store.h"
#include "collectors/capture/kernel_figures.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr int kVersion = 1;

template <typename Pass, typename Visit>
void ForEachSample(Pass& pass, const Visit& visit) {
  for (auto& [uid, pod] : pass.pods) {
    visit(pod.total);
    if (pod.overhead) visit(*pod.overhead);
    for (auto& [id, child] : pod.children) visit(child);
  }
}

std::optional<std::uint64_t> ReadNumber(JsonView field) {
  return field ? std::optional(field.Unsigned()) : std::nullopt;
}
Duration ReadNanos(JsonView field) { return Duration(std::min<std::uint64_t>(field.Unsigned(), 1ULL << 62U)); }

std::optional<Quantity> ReadQuantity(JsonView field) {
  const Result<Quantity> amount = Quantity::Parse(field.Text());
  return amount ? std::optional(*amount) : std::nullopt;
}

JsonOutput EncodePass(const CgroupPass& pass, Instant origin) {
  const auto nanos = [](Duration time) { return time.count(); };
  JsonOutput counters = JsonOutput::Object();
  ForEachSample(pass, [&](const CgroupSample& sample) {
    counters.Add(sample.path, JsonOutput::Object()
                                  .Set("inode", sample.inode)
                                  .Set("at", nanos(sample.taken - origin))
                                  .Set("cpu", sample.cpu_time ? nanos(*sample.cpu_time) : JsonOutput())
                                  .Set("periods", sample.periods)
                                  .Set("throttled", sample.throttled_periods)
                                  .Set("byCpu", ArrayOf(sample.cpu_time_by_cpu, nanos)));
  });
  const auto ticks_json = [](const ZoneTicks& ticks) { return ObjectOf(ticks); };
  const auto containers_json = [](const std::map<std::string, Use>& containers) {
    return ObjectOf(containers,
                    [](const Use& use) { return JsonOutput::Object().Set(kCpu, use.cpu).Set(kMemory, use.memory); });
  };
  return JsonOutput::Object()
      .Set("counters", std::move(counters))
      .Set("samplerWanted", pass.sampler_wanted)
      .Set("ticks", pass.ticks ? ObjectOf(*pass.ticks, ticks_json) : JsonOutput::Object())
      .Set("ticksError", pass.ticks.error())
      .Set("reported", pass.reported ? ObjectOf(*pass.reported, containers_json) : JsonOutput::Object())
      .Set("reportedError", pass.reported.error());
}

void ApplyCounters(JsonView counters, CgroupPass& pass) {
  ForEachSample(pass, [&](CgroupSample& sample) {
    const JsonView own = counters[sample.path];
    sample.inode = own["inode"].Unsigned();
    sample.taken = Instant() + ReadNanos(own["at"]);
    sample.cpu_time = own["cpu"] ? std::optional(ReadNanos(own["cpu"])) : std::nullopt;
    sample.periods = ReadNumber(own["periods"]);
    sample.throttled_periods = ReadNumber(own["throttled"]);
    sample.cpu_time_by_cpu.clear();
    for (const JsonView time : own["byCpu"].Items()) sample.cpu_time_by_cpu.push_back(ReadNanos(time));
  });
  for (auto& [uid, pod] : pass.pods)
    std::erase_if(pod.children, [&](const auto& child) { return !counters[child.second.path]; });
  std::erase_if(pass.pods, [&](const auto& pod) { return !counters[pod.second.total.path]; });
}

std::shared_ptr<const CgroupPass> ApplyPass(JsonView recorded, CgroupPass pass) {
  if (!recorded) return nullptr;
  ApplyCounters(recorded["counters"], pass);
  pass.taken = Instant();  // what the counters' times are measured from
  pass.sampler_wanted = recorded["samplerWanted"].Boolean();
  pass.ticks = std::map<std::string, ZoneTicks>();
  for (const auto& [uid, zones] : recorded["ticks"].Members()) {
    ZoneTicks& ticks = (*pass.ticks)[uid];
    for (const auto& [zone, count] : zones.Members()) ticks[ParseNumber<int>(zone).value_or(0)] = count.Unsigned();
  }
  pass.reported = ReportedPods();
  for (const auto& [uid, containers] : recorded["reported"].Members()) {
    for (const auto& [name, use] : containers.Members())
      (*pass.reported)[uid][name] = {ReadQuantity(use[kCpu]), ReadQuantity(use[kMemory])};
  }
  if (std::string error = recorded["ticksError"].Text(); !error.empty()) pass.ticks = Failure{std::move(error)};
  if (std::string error = recorded["reportedError"].Text(); !error.empty()) pass.reported = Failure{std::move(error)};
  return std::make_shared<CgroupPass>(std::move(pass));
}

// Visits each source that can fail. EncodeManifest and ApplyManifest share this list, so that they cannot differ.
template <typename AnyObservation, typename Visit>
void ForEachSource(AnyObservation& observation, const Visit& visit) {
  auto& [snapshot, measurements] = observation;
  visit("topology", snapshot.topology);
  visit("node", snapshot.node);
  visit("pods", snapshot.pods);
  visit("podresources", snapshot.kubelet.pod_resources);
  visit("kubeletConfig", snapshot.kubelet.config);
  visit("cpuCheckpoint", snapshot.kubelet.cpu_checkpoint);
  visit("memoryCheckpoint", snapshot.kubelet.memory_checkpoint);
  visit("deviceCheckpoint", snapshot.kubelet.device_checkpoint);
  visit("cgroups", snapshot.pods_with_cgroups);
  visit("usage", measurements.usage);
  if (measurements.quotas.IsRequested()) visit("quotas", measurements.quotas);
  if (measurements.dra.IsRequested()) visit("dra", measurements.dra);
}

}  // namespace

std::string EncodeManifest(const Observation& observation) {
  const auto& [snapshot, measurements] = observation;
  JsonOutput errors = JsonOutput::Object();
  ForEachSource(observation, [&errors](const char* name, const auto& source) {
    if (!source) errors.Set(name, source.error());
  });
  JsonOutput manifest = JsonOutput::Object()
                            .Set("version", kVersion)
                            .Set("node", snapshot.node_name)
                            .Set("time", FormatTime(snapshot.wall_time))
                            .Set("errors", std::move(errors))
                            .Set("podsAreFresh", snapshot.pods_are_fresh)
                            .Set("kubeletUnchangedFor", snapshot.kubelet.unchanged_for.count())
                            .Set("caps", cgroups::EncodeCaps({.states = measurements.enforcement.pods}));
  if (const Result<QuotaInputs>& quotas = measurements.quotas) {
    manifest.Set("quotas", JsonOutput::Object()
                               .Set("error", quotas->completeness.error())
                               .Set("hasAllPods", quotas->pods.has_value())
                               .Set("hasAllNodes", quotas->cluster_allocatable.has_value())
                               .Set("hasAllClaims", quotas->has_all_claims));
  }
  if (measurements.usage) {
    const auto& [earlier, later] = *measurements.usage;
    if (earlier) manifest.Set("earlier", EncodePass(*earlier, earlier->taken));
    manifest.Set("later", EncodePass(*later, (earlier ? earlier : later)->taken));
  }
  if (measurements.kernel) manifest.Set("kernel", EncodeKernelFigures(*measurements.kernel));
  return manifest.Indented() + '\n';
}

std::string NodeOfManifest(JsonView manifest) {
  const JsonView version = manifest.Require("version");
  if (version.Integer() > kVersion) version.Fail(version.Text() + " is from a later nodeledger");
  return manifest.Require("node").Text();
}

void ApplyManifest(JsonView manifest, Observation& observation) {
  auto& [snapshot, measurements] = observation;
  snapshot.wall_time = ParseTime(manifest["time"].Text()).value_or(snapshot.wall_time);
  snapshot.pods_are_fresh = manifest["podsAreFresh"].Boolean();
  snapshot.kubelet.unchanged_for = ReadNanos(manifest["kubeletUnchangedFor"]);
  measurements.enforcement.pods = cgroups::DecodeCaps(manifest.Require("caps")).states;
  measurements.kernel = DecodeKernelFigures(manifest["kernel"]);
  if (measurements.usage && manifest["later"]) {
    const CgroupPass read = *measurements.usage->later;
    measurements.usage = UsageWindow{ApplyPass(manifest["earlier"], read), ApplyPass(manifest["later"], read)};
  }
  if (const JsonView recorded = manifest["quotas"]; recorded && measurements.quotas) {
    QuotaInputs& quotas = *measurements.quotas;
    if (std::string error = recorded["error"].Text(); !error.empty()) quotas.completeness = Failure{std::move(error)};
    if (!recorded["hasAllPods"].Boolean()) quotas.pods.reset();
    quotas.has_all_claims = recorded["hasAllClaims"].Boolean();
    if (!recorded["hasAllNodes"].Boolean()) quotas.cluster_allocatable.reset();
  }
  ForEachSource(observation, [&manifest](const char* name, auto& source) {
    if (const JsonView error = manifest["errors"][name]) source = Failure{error.Text()};
  });
}

}  // namespace nodeledger
