#include "collectors/objects/node_usage_decoder.h"

#include <algorithm>

#include "collectors/objects/budget_decoder.h"
#include "kinds/fields.h"
#include "kube/metadata.h"

namespace nodeledger {
namespace {

// These bounds on a report keep every cluster-wide sum far from overflow.
constexpr Quantity kMostCpus = Quantity::Units(100'000);
constexpr Quantity kMostBytes = Quantity::Bytes(1ULL << 50U);
constexpr Quantity kMostConsumed = Quantity::Nanos(Quantity::kNanosPerUnit * 1'000'000'000'000 * 1'000'000'000);
constexpr std::size_t kLongestText = 600;
constexpr std::int64_t kLongestHeartbeatSeconds = 3600;

std::optional<Quantity> ReadUpTo(JsonView field, Quantity most) {
  if (!field) return std::nullopt;
  const Quantity amount = ReadAmount(field);
  if (amount > most) field.Fail('"' + field.Text() + "\" is more than any node has");
  return amount;
}

std::int64_t ReadBetween(JsonView field, std::int64_t least, std::int64_t most) {
  const std::int64_t number = field.Integer();
  if (number < least || number > most)
    field.Fail("must be from " + std::to_string(least) + " to " + std::to_string(most));
  return number;
}

PodReading ReadPod(JsonView pod) {
  PodReading reading{.uid = pod.Require("uid").Text(),
                     .use = {ReadUpTo(pod["cpu"], kMostCpus), ReadUpTo(pod["memory"], kMostBytes)},
                     .overhead = {ReadUpTo(pod["overheadCpu"], kMostCpus), ReadUpTo(pod["overheadMemory"], kMostBytes)},
                     .consumed = {ReadUpTo(pod["cpuSeconds"], kMostConsumed).value_or(Quantity()),
                                  ReadUpTo(pod["byteSeconds"], kMostConsumed).value_or(Quantity())}};
  if (pod["uid"].Text().size() > Uid::kLongest) pod["uid"].Fail("is too long for a UID");
  if (const JsonView throttled = pod["throttledPercent"]) reading.throttled_percent = ReadBetween(throttled, 0, 100);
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
  return {.node = metadata["name"].Text(),
          .revision = {metadata["uid"].Text(), metadata["generation"].Integer()},
          .written = kube::LastWritten(object),
          .report = Attempt([object] { return ReadReport(object.Require("spec")); }),
          .issued = DecodeBudget(object),
          .issued_at = kube::LastWritten(object, "status"),
          .version = metadata["resourceVersion"].Text()};
}

}  // namespace nodeledger
