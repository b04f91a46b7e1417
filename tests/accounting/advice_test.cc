#include "accounting/advice/advice.h"

#include "helpers/quotas.h"
#include "helpers/values.h"
#include "quotas/elastic/objects.h"
#include "quotas/resource_quota/object.h"

namespace nodeledger::advice {
namespace {

using history::Level;

constexpr int kTenDays = 864'000;
constexpr const char* kTeamQuota = "ResourceQuota/team/q";

class Advising : public testing::Test {
 protected:
  void AddTeamQuota(const ResourceList& hard, const std::string& name = "q") {
    AddQuota(cluster, ResourceQuota{.ns = "team", .name = name, .hard = hard});
  }

  LivePod& AddPod(const std::string& workload, const ResourceList& requests, const char* used,
                  const char* ns = "team") {
    const auto charge = std::make_shared<PodCharge>(
        PodCharge{.ns = ns, .requests = requests, .phase = Phase::kRunning, .is_scheduled = true});
    cluster.pods->push_back(charge);
    return pods.emplace_back(LivePod{charge.get(), workload, {Q(used), Q("1Mi")}});
  }

  // Of one pod in ten days, with a mean use of half the peak.
  history::Record& AddPast(const std::string& id, const char* requested, const char* peak, int seconds = kTenDays) {
    history::Record& record = records[id] = {{.cpu = Q(peak) * (seconds / 2),
                                              .pod_time = Quantity::Units(seconds),
                                              .requested_cpu = Q(requested) * seconds}};
    for (const Level level : {Level::kWatched, Level::kRunning}) record.levels.Note(level, Quantity::Units(seconds));
    record.levels.Note(Level::kPeakCpu, Q(peak));
    record.levels.Note(Level::kPeakRequestedCpu, Q(requested));
    return record;
  }

  // Each as "code subject saving value".
  std::vector<std::string> Told() {
    const QuotaLedger ledger = ComputeQuotas(cluster, {});
    advised = Advise({ledger, cluster, pods, overheads, records, "", std::chrono::days(7)});
    std::vector<std::string> lines;
    for (const Advice& each : advised.advice)
      lines.push_back(each.code + ' ' + each.subject + ' ' + (each.saving ? each.saving->ToString() : "-") + ' ' +
                      each.value.ToString());
    return lines;
  }

  QuotaInputs cluster = NoQuotas();
  std::vector<LivePod> pods;
  std::map<std::string, ResourceList> overheads;
  std::map<std::string, history::Record> records;
  Advised advised;
};

class AdvisingWaste : public Advising {
 protected:
  AdvisingWaste() {
    AddTeamQuota({{"requests.cpu", Q("20")}});
    AddPod("Deployment/team/busy", {{kCpu, Q("2")}}, "1900m");
    for (int i = 0; i < 2; ++i) AddPod("Deployment/team/idle", {{kCpu, Q("9")}}, "50m");
    for (const char* id : {kTeamQuota, "Namespace/team"})
      AddPast(id, "20", "4").levels.Note(Level::kCpuFull, Quantity::Units(kTenDays));
  }
};

TEST_F(AdvisingWaste, IsToldOnceWithItsCausesAndNotAsALackOfRoom) {
  AddTeamQuota({{kCpu, Q("30")}}, "a-twin");
  AddPast("ResourceQuota/team/a-twin", "20", "4");
  AddTeamQuota({{"configmaps", Q("9")}}, "z-other");
  AddPast("ResourceQuota/team/z-other", "20", "4");
  ASSERT_THAT(Told(), ElementsAre("over-requested ResourceQuota/team/q 15 5"));
  EXPECT_EQ(advised.advice[0].setting, "the cpu requests of its pods together, and then its requests.cpu,");
  const std::vector<Workload>& causes = advised.advice[0].workloads;
  ASSERT_EQ(causes.size(), 1);
  EXPECT_EQ(std::tie(causes[0].subject, causes[0].pods, causes[0].requested, causes[0].used),
            std::tuple("Deployment/team/idle", 2, Q("18"), Q("100m")));
}

TEST_F(AdvisingWaste, NeedsEnoughHistoryThatWasMeasured) {
  AddPast(kTeamQuota, "20", "4", 6 * 86'400);
  records["Namespace/team"].totals.memory_gap = Quantity::Units(kTenDays / 5);
  EXPECT_THAT(Told(), IsEmpty());
  EXPECT_THAT(advised.too_new, ElementsAre(kTeamQuota));
  EXPECT_THAT(advised.poorly_measured, ElementsAre("Namespace/team"));
}

TEST_F(AdvisingWaste, IsNotToldOfAnExemptTeamWhichStillLearnsThatItIsFull) {
  for (const char* subject : {kTeamQuota, "Namespace/team"}) {
    cluster.idle_by_design = {subject};
    EXPECT_THAT(Told(), ElementsAre("at-ceiling ResourceQuota/team/q - 25"));
  }
}

TEST_F(Advising, RequestsCountOnlyIfTheyAreThereNowAndHaveAHistory) {
  AddPod("Job/lowered/a", {{kCpu, Q("5")}}, "1", "lowered");
  AddPast("Namespace/lowered", "20", "4");
  AddPod("Job/raised/a", {{kCpu, Q("50")}}, "1", "raised");
  AddPast("Namespace/raised", "5", "4");
  AddPod("Job/both/a", {{kCpu, Q("50")}}, "1", "both");
  AddPast("Namespace/both", "20", "4");
  EXPECT_THAT(Told(), ElementsAre("over-requested Namespace/both 15 35"));
}

TEST_F(Advising, ABurstThatNoRoundSawStillCounts) {
  AddPod("Job/team/a", {{kCpu, Q("20")}}, "0");
  AddPast("Namespace/team", "20", "1").totals.cpu = Q("15") * kTenDays;
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(Advising, AFullKeyIsNamedUntilItIsRaised) {
  AddTeamQuota({{"requests.cpu", Q("10")}, {"requests.example.com/gpu", Q("8")}, {"pods", Q("1")}});
  AddPod("Job/team/a", {{kCpu, Q("5")}, {"example.com/gpu", Q("8")}}, "4");
  history::Levels& levels = AddPast(kTeamQuota, "5", "4").levels;
  for (const Level level : {Level::kCpuFull, Level::kDevicesFull}) levels.Note(level, Quantity::Units(kTenDays / 2));
  ASSERT_THAT(Told(), ElementsAre("at-ceiling ResourceQuota/team/q - 10"));
  EXPECT_EQ(advised.advice[0].setting, "its requests.example.com/gpu");
  EXPECT_THAT(advised.advice[0].evidence,
              HasSubstr("in 10 days it was at 90% or more of its ceiling for 50% of the time"));
}

TEST_F(Advising, TheLargestSavingComesFirst) {
  AddTeamQuota({{"requests.cpu", Q("100")}});
  for (const char* name : {"lab", "lender"}) {
    KoordinatorQuota quota{{.ns = name, .name = name, .min = {{kCpu, Q("40")}}, .max = {{kCpu, Q("400")}}}};
    quota.lends = quota.name == "lender";
    AddQuota(cluster, quota);
    AddPast(SubjectOf("ElasticQuota", name, name), "8", "6");
  }
  LivePod& pinned = AddPod("Pod/team/notebook", {{kCpu, Q("4")}}, "10m");
  pinned.pinned_cpus = 4;
  pinned.idle_cpus = 3;
  for (const char* id : {kTeamQuota, "Namespace/team"}) AddPast(id, "4", "3").totals.pinned_cpu = Q("4") * kTenDays;
  records["Namespace/team"].levels.Note(Level::kPeakGuaranteedCpu, Q("1500m"));
  overheads["kata"] = {{kCpu, Q("250m")}, {kMemory, Q("120Mi")}};
  overheads["unused"] = {{kCpu, Q("9")}};
  history::Levels& kata = AddPast("RuntimeClass/kata", "0", "40m").levels;
  kata.Note(Level::kRunning, Quantity::Units(kTenDays) * 19);
  kata.Note(Level::kPeakMemory, Q("200Mi"));
  EXPECT_THAT(Told(),
              ElementsAre("unused-guarantee ElasticQuota/lab/lab 30 10", "overhead-too-high RuntimeClass/kata 4 50m",
                          "idle-pinned-cpus Namespace/team 2 2", "overhead-too-low RuntimeClass/kata - 256Mi",
                          "loose-ceiling ResourceQuota/team/q - 5"));
}

}  // namespace
}  // namespace nodeledger::advice
