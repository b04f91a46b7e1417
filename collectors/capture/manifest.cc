#include "collectors/capture/manifest.h"

#include <fmt/format.h>

#include <algorithm>

#include "cgroups/cap_store.h"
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

std::string Object(const std::vector<std::string>& members) { return fmt::format("{{{}}}", fmt::join(members, ",\n")); }
std::string Member(std::string_view name, const std::string& json) { return QuoteJson(name) + ':' + json; }
std::string Number(const std::optional<std::uint64_t>& number) { return number ? std::to_string(*number) : "null"; }
std::string Amount(const std::optional<Quantity>& amount) { return amount ? QuoteJson(amount->ToString()) : "null"; }

std::optional<std::uint64_t> ReadNumber(JsonView field) {
  return field ? std::optional(field.Unsigned()) : std::nullopt;
}
Duration ReadNanos(JsonView field) { return Duration(std::min<std::uint64_t>(field.Unsigned(), 1ULL << 62U)); }

std::optional<Quantity> ReadQuantity(JsonView field) {
  const Result<Quantity> amount = Quantity::Parse(field.Text());
  return amount ? std::optional(*amount) : std::nullopt;
}

std::string EncodePass(const CgroupPass& pass, Instant origin) {
  std::vector<std::string> counters;
  ForEachSample(pass, [&](const CgroupSample& sample) {
    std::vector<Duration::rep> by_cpu;
    for (const Duration time : sample.cpu_time_by_cpu) by_cpu.push_back(time.count());
    counters.push_back(
        Member(sample.path,
               fmt::format(R"({{"inode":{},"at":{},"cpu":{},"periods":{},"throttled":{},"byCpu":[{}]}})", sample.inode,
                           (sample.taken - origin).count(), sample.cpu_time ? Number(sample.cpu_time->count()) : "null",
                           Number(sample.periods), Number(sample.throttled_periods), fmt::join(by_cpu, ","))));
  });
  std::vector<std::string> ticks;
  for (const auto& [uid, by_zone] : pass.ticks ? *pass.ticks : std::map<std::string, ZoneTicks>()) {
    std::vector<std::string> zones;
    for (const auto& [zone, count] : by_zone) zones.push_back(Member(std::to_string(zone), Number(count)));
    ticks.push_back(Member(uid, Object(zones)));
  }
  std::vector<std::string> reported;
  for (const auto& [uid, containers] : pass.reported ? *pass.reported : ReportedPods()) {
    std::vector<std::string> uses;
    for (const auto& [name, use] : containers)
      uses.push_back(Member(name, Object({Member(kCpu, Amount(use.cpu)), Member(kMemory, Amount(use.memory))})));
    reported.push_back(Member(uid, Object(uses)));
  }
  return Object({Member("counters", Object(counters)), Member("samplerWanted", pass.sampler_wanted ? "true" : "false"),
                 Member("ticks", Object(ticks)), Member("ticksError", QuoteJson(pass.ticks.error())),
                 Member("reported", Object(reported)), Member("reportedError", QuoteJson(pass.reported.error()))});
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

// The same list serves to write the failures and to put them back.
template <typename AnySnapshot, typename Visit>
void ForEachSource(AnySnapshot& snapshot, const Visit& visit) {
  visit("topology", snapshot.topology);
  visit("node", snapshot.node);
  visit("pods", snapshot.pods);
  visit("podresources", snapshot.kubelet.pod_resources);
  visit("kubeletConfig", snapshot.kubelet.config);
  visit("cpuCheckpoint", snapshot.kubelet.cpu_checkpoint);
  visit("memoryCheckpoint", snapshot.kubelet.memory_checkpoint);
  visit("deviceCheckpoint", snapshot.kubelet.device_checkpoint);
  visit("cgroups", snapshot.pods_with_cgroups);
  visit("usage", snapshot.usage);
  if (snapshot.quotas) visit("quotas", *snapshot.quotas);
}

}  // namespace

std::string EncodeManifest(const Snapshot& snapshot) {
  std::vector<std::string> errors;
  ForEachSource(snapshot, [&errors](const char* name, const auto& source) {
    if (!source) errors.push_back(Member(name, QuoteJson(source.error())));
  });
  std::vector<std::string> members = {Member("version", Number(kVersion)),
                                      Member("node", QuoteJson(snapshot.node_name)),
                                      Member("time", QuoteJson(FormatTime(snapshot.wall_time))),
                                      Member("errors", Object(errors)),
                                      Member("podsAreFresh", snapshot.pods_are_fresh ? "true" : "false"),
                                      Member("kubeletUnchangedFor", Number(snapshot.kubelet.unchanged_for.count())),
                                      Member("caps", cgroups::EncodeCaps({.states = snapshot.enforcement.pods}))};
  if (snapshot.quotas && *snapshot.quotas) {
    const QuotaInputs& quotas = **snapshot.quotas;
    members.push_back(
        Member("quotas", fmt::format(R"({{"error":{},"hasAllPods":{},"hasAllNodes":{}}})", QuoteJson(quotas.error),
                                     quotas.pods.has_value(), quotas.cluster_allocatable.has_value())));
  }
  if (snapshot.usage) {
    const auto& [earlier, later] = *snapshot.usage;
    if (earlier) members.push_back(Member("earlier", EncodePass(*earlier, earlier->taken)));
    members.push_back(Member("later", EncodePass(*later, (earlier ? earlier : later)->taken)));
  }
  return Object(members) + '\n';
}

std::string NodeOfManifest(JsonView manifest) {
  const JsonView version = manifest.Require("version");
  if (version.Integer() > kVersion) version.Fail(version.Text() + " is from a later nodeledger");
  return manifest.Require("node").Text();
}

void ApplyManifest(JsonView manifest, Snapshot& snapshot) {
  snapshot.wall_time = ParseTime(manifest["time"].Text()).value_or(snapshot.wall_time);
  snapshot.pods_are_fresh = manifest["podsAreFresh"].Boolean();
  snapshot.kubelet.unchanged_for = ReadNanos(manifest["kubeletUnchangedFor"]);
  snapshot.enforcement.pods = cgroups::DecodeCaps(manifest.Require("caps")).states;
  if (snapshot.usage && manifest["later"]) {
    const CgroupPass read = *snapshot.usage->later;
    snapshot.usage = UsageWindow{ApplyPass(manifest["earlier"], read), ApplyPass(manifest["later"], read)};
  }
  if (const JsonView recorded = manifest["quotas"]; recorded && snapshot.quotas && *snapshot.quotas) {
    QuotaInputs& quotas = **snapshot.quotas;
    quotas.error = recorded["error"].Text();
    if (!recorded["hasAllPods"].Boolean()) quotas.pods.reset();
    if (!recorded["hasAllNodes"].Boolean()) quotas.cluster_allocatable.reset();
  }
  ForEachSource(snapshot, [&manifest](const char* name, auto& source) {
    if (const JsonView error = manifest["errors"][name]) source = Failure{error.Text()};
  });
}

}  // namespace nodeledger
