#include "collectors/objects/node_usage_decoder.h"

#include <algorithm>

#include "kinds/fields.h"
#include "kube/metadata.h"
#include "support/json_output.h"
#include "support/packed_text.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// These bounds on a report keep every cluster-wide sum far from overflow.
constexpr Quantity kMostCpus = Quantity::Units(100'000);
constexpr Quantity kMostBytes = Quantity::Bytes(1ULL << 50U);
constexpr std::size_t kLongestText = 600;
constexpr std::int64_t kLongestHeartbeatSeconds = 3600;

std::optional<Quantity> ReadUpTo(JsonView field, Quantity most) {
  if (!field) return std::nullopt;
  const Quantity amount = ReadAmount(field);
  if (amount > most) field.Fail('"' + field.Text() + "\" is more than any node has");
  return amount;
}

PodReading ReadPod(JsonView pod) {
  PodReading reading{
      .uid = pod.Require("uid").Text(),
      .use = {ReadUpTo(pod["cpu"], kMostCpus), ReadUpTo(pod["memory"], kMostBytes)},
      .overhead = {ReadUpTo(pod["overheadCpu"], kMostCpus), ReadUpTo(pod["overheadMemory"], kMostBytes)}};
  if (pod["uid"].Text().size() > Uid::kLongest) pod["uid"].Fail("is too long for a UID");
  if (const JsonView throttled = pod["throttledPercent"]) reading.throttled_percent = ReadBetween(throttled, 0, 100);
  if (const JsonView binding = pod["binding"]) {
    const JsonView ns = binding.Require("namespace");
    reading.binding = std::make_shared<const Binding>(Binding{ReadTraits(binding), ReadNamespaceName(ns.Text(), ns)});
    reading.has_ended = pod["ended"].Boolean();
    reading.is_young = !reading.has_ended;
  }
  if (!pod["demand"] && !pod["spared"]) return reading;
  PodEnforcement state{.is_dry_run = pod["dryRun"].Boolean(),
                       .demand = ReadUpTo(pod["demand"], kMostCpus),
                       .spared = pod["spared"].Text().substr(0, kLongestText)};
  if (const auto cap = ReadUpTo(pod["cap"], kMostCpus))
    state.cap = {*cap, pod["cappedFor"].Text().substr(0, kLongestText)};
  reading.enforcement = std::make_shared<PodEnforcement>(std::move(state));
  return reading;
}

NodeReport ReadReport(JsonView spec) {
  NodeReport report{std::chrono::seconds(ReadBetween(spec.Require("heartbeatSeconds"), 1, kLongestHeartbeatSeconds))};
  const std::string mode = spec["enforcement"].Text();
  if (mode == "On" || mode == "DryRun")
    report.enforcement = mode == "On" ? EnforcementMode::kOn : EnforcementMode::kDryRun;
  const std::vector<JsonView> pods = spec["pods"].Items();
  if (pods.size() > kMostPodsInReport)
    spec["pods"].Fail("has more than " + std::to_string(kMostPodsInReport) + " entries");
  report.pods.reserve(pods.size());
  for (const JsonView pod : pods) report.pods.push_back(ReadPod(pod));
  std::ranges::sort(report.pods, {}, &PodReading::uid);
  return report;
}

}  // namespace

NodeUsage DecodeNodeUsage(JsonView object) {
  const JsonView metadata = object["metadata"];
  const std::optional<WallTime> stamped = kube::LastWritten(object);
  NodeUsage usage{.node = metadata["name"].Text(),
                  .revision = {metadata["uid"].Text(), metadata["generation"].Integer()},
                  .written = stamped ? stamped : ParseTime(object["spec"]["reportedAt"].Text()),
                  .report = Attempt([object] { return ReadReport(object.Require("spec")); }),
                  .version = metadata["resourceVersion"].Text(),
                  .stamped = stamped};
  const Status batches = Attempt([&] {
    const JsonView meter = object["spec"]["meter"];
    const std::vector<JsonView> sealed = meter["sealed"].Items();
    if (sealed.empty()) return;
    ReadBetween(meter.Require("version"), kMeterVersion, kMeterVersion);
    usage.sealed_until = MeterTime(ReadBetween(sealed.back().Require("to"), 0, kLatestMeterTime.count()));
    usage.metered_until =
        std::max(usage.sealed_until, MeterTime(ReadBetween(meter["open"]["to"], 0, kLatestMeterTime.count())));
    usage.batches = Pack(JsonOutput::CopyOf(meter["sealed"]).Compact());
  });
  if (!batches) usage.report = batches.failure();
  return usage;
}

}  // namespace nodeledger
