#include "reporters/enforcement/budget_wire.h"

#include <algorithm>

#include "kinds/fields.h"
#include "kube/metadata.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;
using std::chrono::milliseconds;

constexpr Quantity kLargestShare = Quantity::Units(1'000'000'000);
constexpr std::int64_t kLongestPeriodMillis = 3'600'000;
constexpr std::int64_t kLargestSerial = 1LL << 53U;

Quantity ReadShare(JsonView field) { return std::min(ReadAmount(field), kLargestShare); }

Duration ReadPeriod(JsonView field) {
  return milliseconds(std::clamp<std::int64_t>(field.Integer(), 0, kLongestPeriodMillis));
}

Serial ReadSerial(JsonView spec) {
  return {ReadBetween(spec["term"], 0, kLargestSerial), ReadBetween(spec["serial"], 0, kLargestSerial)};
}

std::size_t ReadIndex(JsonView field, const Budget& budget) {
  if (field.Unsigned() >= budget.quotas.size()) field.Fail("names no earlier quota");
  return field.Unsigned();
}

Budget ReadBudget(JsonView spec) {
  Budget budget{.is_dry_run = spec["dryRun"].Boolean()};
  for (const JsonView item : spec["quotas"].Items()) {
    QuotaBudget quota{.id = item.Require("id").Text(),
                      .spare = ReadShare(item["spare"]),
                      .weight = ReadShare(item["weight"]),
                      .is_limiting = item["limiting"].Boolean()};
    if (item["parent"]) quota.parent = ReadIndex(item["parent"], budget);
    if (item["ceiling"] || !quota.parent) quota.ceiling = ReadShare(item.Require("ceiling"));
    budget.quotas.push_back(std::move(quota));
  }
  for (const JsonView item : spec["pods"].Items()) {
    budget.pods.push_back({item.Require("uid").Text(), ReadIndex(item.Require("quota"), budget),
                           ReadShare(item.Require("share")), ReadShare(item.Require("reach")),
                           ReadShare(item.Require("fair"))});
  }
  std::ranges::stable_sort(budget.pods, {}, &PodBudget::uid);
  return budget;
}

NodeBudget::Spec ReadNodeBudgetSpec(JsonView spec) {
  NodeBudget::Spec read{.issued = {ReadSerial(spec), ReadPeriod(spec["lifetimeMillis"]), ReadBudget(spec)},
                        .routine_period = ReadPeriod(spec["reportPeriodMillis"])};
  if (const JsonView until = spec["countedUntil"])
    read.counted_until = MeterTime(ReadBetween(until, 0, kLatestMeterTime.count()));
  return read;
}

Renewal ReadRenewal(JsonView spec) {
  Renewal renewal{ReadSerial(spec), ReadPeriod(spec["lifetimeMillis"]), spec["except"].Texts()};
  std::ranges::sort(renewal.except);
  return renewal;
}

template <typename Object, typename ReadSpec>
Object DecodeWith(JsonView object, const ReadSpec& read_spec) {
  const JsonView metadata = object["metadata"];
  const auto spec = Attempt([&] { return read_spec(object["spec"]); });
  return {metadata["name"].Text(),
          {metadata["uid"].Text(), metadata["generation"].Integer()},
          metadata["resourceVersion"].Text(),
          kube::LastWritten(object),
          spec ? *spec : decltype(Object::spec)()};
}

Json SerialJson(Serial serial, Duration lifetime) {
  return Json::Object()
      .Set("term", serial.term)
      .Set("serial", serial.number)
      .Set("lifetimeMillis", lifetime / milliseconds(1));
}

Json QuotaBudgetJson(const QuotaBudget& quota) {
  return Json::Object()
      .Set("id", quota.id)
      .SetIfKnown("parent", quota.parent)
      .SetIfKnown("ceiling", quota.ceiling)
      .Set("spare", quota.spare)
      .Set("weight", quota.weight)
      .Set("limiting", quota.is_limiting);
}

Json PodBudgetJson(const PodBudget& pod) {
  return Json::Object()
      .Set("uid", pod.uid)
      .Set("quota", pod.quota)
      .Set("share", pod.share)
      .Set("reach", pod.reach)
      .Set("fair", pod.fair);
}

}  // namespace

JsonOutput NodeBudgetSpecJson(const NodeBudget::Spec& spec) {
  const Budget& budget = spec.issued.budget;
  Json json = SerialJson(spec.issued.serial, spec.issued.lifetime);
  if (spec.counted_until) json.Set("countedUntil", spec.counted_until->count());
  if (spec.routine_period != Duration()) json.Set("reportPeriodMillis", spec.routine_period / milliseconds(1));
  if (budget.pods.empty()) return json;
  return std::move(json)
      .Set("dryRun", budget.is_dry_run)
      .Set("quotas", ArrayOf(budget.quotas, QuotaBudgetJson))
      .Set("pods", ArrayOf(budget.pods, PodBudgetJson));
}

JsonOutput RenewalJson(const Renewal& renewal) {
  return SerialJson(renewal.serial, renewal.lifetime).Set("except", ArrayOf(renewal.except));
}

NodeBudget DecodeNodeBudget(JsonView object) { return DecodeWith<NodeBudget>(object, ReadNodeBudgetSpec); }

BudgetRenewal DecodeBudgetRenewal(JsonView object) { return DecodeWith<BudgetRenewal>(object, ReadRenewal); }

}  // namespace nodeledger
