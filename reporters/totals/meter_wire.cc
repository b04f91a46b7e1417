#include "reporters/totals/meter_wire.h"

#include <algorithm>

#include "kinds/fields.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;
using std::chrono::milliseconds;

constexpr Quantity kMilli = Quantity::Millis(1);
// About 100 years, which keeps sums of Durations from overflowing.
constexpr std::int64_t kLongestMillis = 3'000'000'000'000;
constexpr std::size_t kLongestDeviceName = 317;

std::int64_t WholeSteps(Quantity amount, Quantity step) {
  return static_cast<std::int64_t>(std::min<Int128>((amount.nanos() + step.nanos() / 2) / step.nanos(), INT64_MAX));
}

Quantity ReadSteps(JsonView field, Quantity step) { return step * ReadBetween(field, 0, INT64_MAX); }

Json MillisJson(const std::optional<Duration>& time) {
  return time ? Json(std::chrono::floor<milliseconds>(*time).count()) : Json(-1);
}

std::optional<Duration> ReadCounter(JsonView field) {
  const std::int64_t millis = ReadBetween(field, -1, kLongestMillis);
  return millis < 0 || !field ? std::nullopt : std::optional(milliseconds(millis));
}

// Numbers without names, because they are a large part of what we write to etcd. Zeros at the end are left out.
Json AmountsJson(const Totals& totals) {
  std::vector<std::int64_t> steps;
  steps.reserve(kTotalsFields.size());
  for (const TotalsField& field : kTotalsFields) steps.push_back(WholeSteps(totals.*field.figure, field.step));
  while (!steps.empty() && steps.back() == 0) steps.pop_back();
  return ArrayOf(steps);
}

Json BatchJson(const Batch& batch) {
  Json groups = Json::Array();
  for (auto row = batch.consumed.begin(); row != batch.consumed.end();) {
    const Binding::Traits& traits = row->first.traits;
    Json namespaces = Json::Object();
    std::optional<Json> devices;
    for (; row != batch.consumed.end() && row->first.traits == traits; ++row) {
      const auto& [binding, totals] = *row;
      namespaces.Add(binding.ns, AmountsJson(totals));
      if (totals.devices.empty()) continue;
      if (!devices) devices = Json::Object();
      devices->Add(binding.ns, ObjectOf(totals.devices, [](Quantity held) { return WholeSteps(held, kDeviceStep); }));
    }
    Json group = TraitsJson(traits).Set("namespaces", std::move(namespaces));
    if (devices) group.Set("devices", *std::move(devices));
    groups.Append(std::move(group));
  }
  return Json::Object()
      .Set("from", batch.from.count())
      .Set("to", batch.to.count())
      .Set("unattributedMillis", WholeSteps(batch.unattributed, kMilli))
      .Set("groups", std::move(groups));
}

Totals ReadTotalsOfBatch(JsonView amounts, JsonView devices) {
  Totals totals;
  const std::vector<JsonView> steps = amounts.Items();
  for (std::size_t i = 0; i < std::min(steps.size(), kTotalsFields.size()); ++i)
    totals.*kTotalsFields.at(i).figure = ReadSteps(steps[i], kTotalsFields.at(i).step);
  const auto names = devices.Members();
  if (names.size() > kMostDeviceNames) devices.Fail("has more than " + std::to_string(kMostDeviceNames) + " entries");
  for (const auto& [name, held] : names) {
    if (name.size() > kLongestDeviceName) devices.Fail("has a name that is too long for a resource");
    totals.devices[name] = ReadSteps(held, kDeviceStep);
  }
  return totals;
}

Batch ReadBatch(JsonView json) {
  Batch batch{.from = MeterTime(ReadBetween(json.Require("from"), 0, kLatestMeterTime.count())),
              .unattributed = ReadSteps(json["unattributedMillis"], kMilli)};
  batch.to = MeterTime(ReadBetween(json.Require("to"), batch.from.count(), kLatestMeterTime.count()));
  for (const JsonView group : json["groups"].Items()) {
    const Binding::Traits traits = ReadTraits(group);
    for (const auto& [ns, amounts] : group["namespaces"].Members()) {
      batch.consumed[{traits, ReadNamespaceName(ns, amounts)}] = ReadTotalsOfBatch(amounts, group["devices"][ns]);
      if (batch.consumed.size() > Batch::kMostBindings)
        json.Fail("has more than " + std::to_string(Batch::kMostBindings) + " entries");
    }
  }
  return batch;
}

}  // namespace

JsonOutput TraitsJson(const Binding::Traits& traits) {
  Json json = Json::Object();
  if (!traits.priority_class.empty()) json.Set("priorityClass", traits.priority_class);
  if (!traits.labels.empty()) json.Set("labels", ObjectOf(traits.labels));
  if (traits.is_best_effort) json.Set("bestEffort", true);
  if (traits.has_deadline) json.Set("terminating", true);
  if (traits.has_cross_namespace_affinity) json.Set("crossNamespaceAffinity", true);
  return json;
}

JsonOutput MeterJson(const MeterState& state) {
  return Json::Object()
      .Set("version", kMeterVersion)
      .Set("boot", state.boot)
      .Set("uptimeMillis", std::chrono::floor<milliseconds>(state.taken.time_since_epoch()).count())
      .Set("counters", ObjectOf(state.counters, MillisJson))
      .Set("nodeCounter", MillisJson(state.node_counter))
      .Set("surplusMillis", std::chrono::floor<milliseconds>(state.surplus).count())
      .Set("sealed", ArrayOf(state.sealed, BatchJson))
      .Set("open", BatchJson(state.open));
}

MeterState DecodeMeter(JsonView meter) {
  ReadBetween(meter.Require("version"), kMeterVersion, kMeterVersion);
  MeterState state{.boot = meter["boot"].Text(),
                   .taken = Instant(milliseconds(ReadBetween(meter.Require("uptimeMillis"), 0, kLongestMillis))),
                   .node_counter = ReadCounter(meter["nodeCounter"]),
                   .surplus = milliseconds(ReadBetween(meter["surplusMillis"], -kLongestMillis, kLongestMillis)),
                   .sealed = DecodeBatches(meter["sealed"]),
                   .open = ReadBatch(meter.Require("open"))};
  for (const auto& [uid, counter] : meter["counters"].Members()) state.counters.emplace(uid, ReadCounter(counter));
  return state;
}

std::vector<Batch> DecodeBatches(JsonView list) {
  std::vector<Batch> batches;
  for (const JsonView batch : list.Items()) batches.push_back(ReadBatch(batch));
  return batches;
}

}  // namespace nodeledger
