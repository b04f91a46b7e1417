// What a real quota controller and Koordinator's own routine gave, against what we compute.

#include "accounting/pods/pod_cost.h"
#include "accounting/quota/fair_share.h"
#include "accounting/quota/quota_ledger.h"
#include "collectors/objects/pod_decoder.h"
#include "helpers/quotas.h"
#include "helpers/values.h"
#include "quotas/resource_quota/object.h"

namespace nodeledger {
namespace {

TEST(RecordedQuota, EveryPodCostsWhatTheControllerCharged) {
  const std::vector<JsonDocument> lines = ReadJsonLines("pod-usage.jsonl");
  ASSERT_EQ(lines.size(), 100);
  for (const JsonDocument& document : lines) {
    const JsonView line = document.root();
    const std::string name = line["name"].Text();
    const Pod pod = DecodePod(line["pod"]);
    ResourceQuota quota{.ns = pod.name.ns, .name = "all"};
    for (const auto& [key, used] : line["used"].Members()) quota.hard[key] = Q("1e20");
    QuotaInputs inputs = NoQuotas();
    AddQuota(inputs, quota);
    inputs.pods->push_back(std::make_shared<PodCharge>(ChargeOf(pod)));

    const QuotaLedger ledger = ComputeQuotas(inputs, ParseTime(line["observedAt"].Text()).value());

    EXPECT_EQ(ToString(pod.qos), line["qosClass"].Text()) << name;
    for (const auto& [key, used] : line["used"].Members()) {
      const bool server_caps_it = name == "basic-huge-memory-sum" && Q(used.Text()) == Quantity::Units(INT64_MAX);
      EXPECT_EQ(ledger.entries[0].resources.at(key).used, server_caps_it ? Q("7Ei") * 2 : Q(used.Text()))
          << name << ' ' << key;
    }
  }
}

TEST(RecordedQuota, QosOfASpecIsWhatTheServerStored) {
  for (const JsonDocument& line : ReadJsonLines("pod-usage.jsonl")) {
    const std::string name = line.root()["name"].Text();
    // Kubernetes 1.34 wrongly makes a pod with `resources: {}` BestEffort.
    const std::string right = name == "podlevel-empty-stanza" ? "Guaranteed" : line.root()["qosClass"].Text();
    EXPECT_EQ(ToString(QosOfSpec(DecodePod(line.root()["pod"]))), right) << name;
  }
}

TEST(RecordedQuota, ScopesMatchThePodsThatTheControllerCounted) {
  const JsonDocument recording = JsonDocument::Parse(ReadData("quota-scopes.json"));
  QuotaInputs inputs = NoQuotas();
  for (const JsonView pod : recording.root()["pods"].Items())
    inputs.pods->push_back(std::make_shared<PodCharge>(ChargeOf(DecodePod(pod))));
  for (const JsonView quota : recording.root()["quotas"].Items()) {
    AddQuota(inputs, DecodeResourceQuota(quota));
  }
  ASSERT_EQ(inputs.objects.Unsorted<ResourceQuota>().size(), 38);

  const QuotaLedger ledger = ComputeQuotas(inputs, ParseTime(recording.root()["observedAt"].Text()).value());

  for (const ResourceQuota* quota : inputs.objects.Unsorted<ResourceQuota>()) {
    const QuotaEntry& entry = ledger.entries[ledger.IndexOf("ResourceQuota/scopes/" + quota->name).value()];
    for (const auto& [key, used] : quota->published_used) {
      EXPECT_EQ(entry.resources.at(key).used, used) << quota->name << ' ' << key;
    }
  }
  EXPECT_THAT(CodesOf(ledger.findings), testing::Each("inert-key"));
}

TEST(RecordedQuota, SpecsThatTheServerRefusedAreRefused) {
  const JsonDocument recording = JsonDocument::Parse(ReadData("quota-scopes.json"));
  const std::vector<JsonView> rejected = recording.root()["rejected"].Items();
  ASSERT_EQ(rejected.size(), 21);
  for (const JsonView entry : rejected) {
    const JsonDocument quota =
        JsonDocument::Parse(R"({"metadata":{"name":"q"},"spec":)" + Serialize(entry["spec"]) + '}');
    EXPECT_THAT(ErrorOf([&] { return DecodeResourceQuota(quota.root()); }), HasSubstr("spec.")) << entry["name"].Text();
  }
}

TEST(RecordedQuota, FairSharesAreKoordinators) {
  const std::vector<JsonDocument> lines = ReadJsonLines("fair-share.jsonl");
  ASSERT_EQ(lines.size(), 100);
  for (const JsonDocument& document : lines) {
    const JsonView line = document.root();
    std::vector<JsonView> quotas = line["quotas"].Items();
    std::ranges::sort(quotas, {}, [](JsonView quota) { return quota["name"].Text(); });
    std::vector<Claim> claims;
    std::vector<Int128> recorded;
    for (const JsonView quota : quotas) {
      claims.push_back(
          {quota["min"].Integer(), quota["request"].Integer(), quota["weight"].Integer(), quota["lend"].Boolean()});
      recorded.push_back(line["runtime"].Require(quota["name"].Text()).Integer());
    }
    EXPECT_EQ(ShareOut(line["total"].Integer(), claims), recorded) << line["name"].Text();
  }
}

}  // namespace
}  // namespace nodeledger
