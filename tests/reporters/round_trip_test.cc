// Whatever we write reads back the same, for seeded random values.
#include "cgroups/cap_store.h"
#include "collectors/capture/manifest.h"
#include "collectors/kubelet/config.h"
#include "collectors/objects/node_usage_decoder.h"
#include "helpers/dice.h"
#include "helpers/node.h"
#include "reporters/enforcement/budget_wire.h"
#include "reporters/text/quotas_view.h"
#include "reporters/topology/wire.h"
#include "reporters/totals/meter_wire.h"
#include "reporters/usage/node_usage_wire.h"
#include "reporters/usage/quota_usage_wire.h"
#include "support/packed_text.h"
#include "support/yaml.h"

namespace nodeledger {
namespace {

class RoundTrip : public testing::TestWithParam<unsigned> {
 protected:
  Quantity Millis() { return Quantity::Millis(dice.Between(0, 99'999)); }
  Quantity Bytes() {
    return Quantity::Bytes(static_cast<std::uint64_t>(dice.Between(0, 99'999)) << dice.Between(0, 30));
  }
  std::string Text() { return "a \"b\" \\ \n \U0001F600 " + std::to_string(dice.Between(0, 999)); }

  template <typename T>
  std::optional<T> Maybe(T value) {
    return dice.OneIn(3) ? std::nullopt : std::optional(value);
  }

  JsonView Parsed(const std::string& text) { return documents_.emplace_back(JsonDocument::Parse(text)).root(); }

  JsonView WithSpec(JsonOutput spec) { return Parsed(JsonOutput::Object().Set("spec", std::move(spec)).Compact()); }

  Binding AnyBinding() {
    return {{dice.OneIn(2) ? "" : Text(), dice.OneIn(2) ? QuotaLabels() : QuotaLabels{{Text(), Text()}}, dice.OneIn(2),
             dice.OneIn(2), dice.OneIn(2)},
            "team-" + std::to_string(dice.Between(0, 3))};
  }

  Dice dice{GetParam()};

 private:
  std::vector<JsonDocument> documents_;
};

TEST_P(RoundTrip, NodeResourceTopology) {
  TopologyObject object{Text(), dice.OneIn(2) ? "" : "uid", {Text()}, {{Text(), Text()}}};
  for (int zone = dice.Between(0, 3); zone > 0; --zone) {
    object.zones.push_back({.name = Text(),
                            .costs = {{Text(), dice.Between(10, 99)}},
                            .attributes = {{Text(), Text()}},
                            .resources = {{kCpu, Millis(), Millis(), Millis()}, {Text(), Bytes(), Bytes(), Bytes()}}});
  }
  EXPECT_EQ(DecodeTopology(Parsed(TopologyJson(object).Compact())).object, object);
}

TEST_P(RoundTrip, NodeUsageReport) {
  const PodEnforcement state{Cap{Millis(), Text()}, dice.OneIn(2), Millis(), dice.OneIn(2) ? "" : Text()};
  const PodReading pod{"uid",
                       Maybe<std::uint8_t>(dice.Between(0, 100)),
                       true,
                       false,
                       {Maybe(Millis()), Maybe(Bytes())},
                       {Maybe(Millis()), Maybe(Bytes())},
                       std::make_shared<PodEnforcement>(state),
                       std::make_shared<Binding>(AnyBinding())};
  const NodeReport report{
      dice.Between(1, 3600) * 1s, {pod}, static_cast<EnforcementMode>(dice.Between(0, 2)), {{Millis(), Bytes()}}};
  const NodeUsage usage = DecodeNodeUsage(WithSpec(NodeUsageSpec(report, {}, "", {})));
  const auto fields = [](const NodeReport& each) {
    const PodReading& only = each.pods.at(0);
    return std::tie(each.heartbeat, each.enforcement, only.uid, only.use, only.overhead, only.throttled_percent,
                    *only.enforcement, *only.binding, only.is_young);
  };
  EXPECT_EQ(fields(*usage.report), fields(report));
}

TEST_P(RoundTrip, Meter) {
  const auto batch = [this] {
    Batch made{dice.Between(0, 999) * 1ms, dice.Between(1000, INT_MAX) * 1ms, {}, Millis()};
    for (int row = dice.Between(0, 9); row > 0; --row) {
      Totals& totals = made.consumed[AnyBinding()];
      for (const TotalsField& field : kTotalsFields)
        totals.*field.figure = field.step * (dice.OneIn(2) ? 0 : dice.Between(0, INT_MAX));
      if (dice.OneIn(3)) totals.devices["example.com/gpu"] = Millis();
    }
    return made;
  };
  const auto counter = [this] { return Maybe<Duration>(dice.Between(0, INT_MAX) * 1ms); };
  const MeterState state{Text(),    Instant(dice.Between(0, INT_MAX) * 1ms), {{"a", counter()}, {Text(), counter()}},
                         counter(), dice.Between(-999, 999) * 1ms,           {batch(), batch()},
                         batch()};
  const JsonView object = WithSpec(NodeUsageSpec({1s}, state, "", {}));
  EXPECT_EQ(DecodeMeter(object["spec"]["meter"]), state);
  const NodeUsage usage = DecodeNodeUsage(object);
  EXPECT_EQ(DecodeBatches(Parsed(Unpack(usage.batches))), state.sealed);
  EXPECT_EQ(usage.sealed_until, state.sealed.back().to);
}

TEST_P(RoundTrip, NodeBudgetAndRenewal) {
  const IssuedBudget issued{
      {dice.Between(1, INT_MAX), dice.Between(1, 9999)},
      dice.Between(1, 99'999) * 1ms,
      {{{Text(), std::nullopt, Millis(), Millis(), Millis(), true}, {Text(), 0, Maybe(Millis()), Millis(), Millis()}},
       {{"a", 1, Millis(), Millis(), Millis()}, {"b", 0, Millis(), Millis(), Millis()}},
       dice.OneIn(2)}};
  const NodeBudget::Spec spec{issued, Maybe(dice.Between(0, INT_MAX) * 1ms), dice.Between(0, 1) * 5min};
  EXPECT_EQ(DecodeNodeBudget(WithSpec(NodeBudgetSpecJson(spec))).spec, spec);
  const Renewal renewal{issued.serial, issued.lifetime, {Text()}};
  EXPECT_EQ(DecodeBudgetRenewal(WithSpec(RenewalJson(renewal))).spec, renewal);
}

TEST_P(RoundTrip, QuotaUsage) {
  const Quota quota{.id = Text(), .owner = {.uid = "owner"}};
  const QuotaUse use{.cpu = {.ceiling = Maybe(Millis()), .requested = Millis(), .used = Maybe(Millis())},
                     .measured_pods = static_cast<std::size_t>(dice.Between(0, 1))};
  Conditions conditions;
  for (Condition& condition : conditions) condition = {Maybe(dice.OneIn(2)), WallTime(dice.Between(1, INT_MAX) * 1s)};
  const JsonView object = Parsed(QuotaUsageJson("q", {{&quota}, use, conditions, WallTime(1h), 2min}));
  const PublishedQuota published = DecodeQuotaUsage(object).published;
  EXPECT_EQ(std::tie(published.owner_uid, published.conditions), std::tie(quota.owner.uid, conditions));
  EXPECT_EQ(published.has_data, use.measured_pods > 0);
  const QuotaLine line = LineOfQuotaUsage(object, WallTime(1h + 4min));
  EXPECT_EQ(line.measured_at, WallTime(1h));
  EXPECT_EQ(line.overdue_age, std::nullopt);
  EXPECT_EQ(LineOfQuotaUsage(object, WallTime(1h + 241s)).overdue_age, 241s);
  EXPECT_EQ(std::tie(line.id, line.cpu.ceiling, line.cpu.requested, line.cpu.used),
            std::tie(quota.id, use.cpu.ceiling, use.cpu.requested, use.cpu.used));
}

TEST_P(RoundTrip, SavedCaps) {
  const auto value = [this] { return CpuMax{Maybe<std::chrono::microseconds>(dice.Between(1, 999) * 1ms), 100ms}; };
  const cgroups::StoredCaps caps{
      {{Text(),
        {"kubepods/pod2b43bd30-0b55-4452-9673-0ad6ef917c0a", UINT64_MAX - GetParam(), value(), {value(), value()}}}},
      {{"a", {Cap{Millis(), Text()}, dice.OneIn(2)}}, {"b", {.spared = Text(), .is_left_alone = true}}}};
  EXPECT_EQ(cgroups::DecodeCaps(Parsed(cgroups::EncodeCaps(caps).Indented())), caps);
}

TEST_P(RoundTrip, KubeletConfiguration) {
  KubeletConfig config{"restricted", "pod", dice.Between(8, 64), dice.OneIn(2), dice.OneIn(2), dice.OneIn(2)};
  for (const PolicyOption& option : kPolicyOptions) config.*option.is_on = dice.OneIn(2);
  config.unknown_cpu_options = {Text()};
  config.unknown_topology_options = {Text()};
  config.feature_gates = {{"PodLevelResources", dice.OneIn(2)}};
  const JsonDocument file = ParseYaml(EncodeKubeletConfig(config));
  EXPECT_EQ(ParseConfigz(JsonOutput::Object().Set("kubeletconfig", JsonOutput::CopyOf(file.root())).Compact()), config);
}

TEST_P(RoundTrip, CaptureManifest) {
  // The copied files give the cgroups, and the manifest gives their counters.
  const auto observe = [](const CgroupPass& pass) {
    return Observation{EmptyNode(),
                       {.usage = UsageWindow{.later = std::make_shared<CgroupPass>(pass)}, .quotas = QuotaInputs()}};
  };
  const CgroupSample sample{.path = "poda",
                            .inode = UINT64_MAX - GetParam(),
                            .cpu_time = Maybe<Duration>(dice.Between(0, INT_MAX) * 1us),
                            .cpu_time_by_cpu = {1s, 2s},
                            .periods = Maybe<std::uint64_t>(dice.Between(0, 999))};
  Observation taken = observe({.pods = {{"a", {.total = sample}}},
                               .ticks = std::map<std::string, ZoneTicks>{{"a", {{1, 7}}}},
                               .reported = ReportedPods{{"a", {{Text(), {Maybe(Millis()), Bytes()}}}}}});
  taken.snapshot.node = Failure{Text()};
  taken.snapshot.wall_time = WallTime(dice.Between(1, INT_MAX) * 1s);
  taken.measurements.quotas->completeness = Failure{Text()};

  Observation replayed = observe({.pods = {{"a", {.total = {.path = "poda"}}}}});
  ApplyManifest(Parsed(EncodeManifest(taken)), replayed);
  EXPECT_EQ(EncodeManifest(replayed), EncodeManifest(taken));
  const CgroupSample& again = replayed.measurements.usage->later->pods.at("a").total;
  EXPECT_EQ(std::tie(again.inode, again.cpu_time, again.periods),
            std::tie(sample.inode, sample.cpu_time, sample.periods));
  EXPECT_EQ(replayed.snapshot.node.error(), taken.snapshot.node.error());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RoundTrip, testing::Range(0U, 20U));

}  // namespace
}  // namespace nodeledger
