// 100 nodes under one ceiling, with the real planner, pacers and enforcers, and the intervals
// that ship. Only the kernel and the API server are simulated.

#include "accounting/enforcement/budget_pacer.h"
#include "accounting/enforcement/budget_receiver.h"
#include "accounting/enforcement/enforcer.h"
#include "accounting/enforcement/planner.h"
#include "accounting/signals/report_pacer.h"
#include "helpers/dice.h"
#include "helpers/node.h"
#include "helpers/quotas.h"
#include "quotas/elastic/systems.h"

namespace nodeledger {
namespace {

constexpr int kSimulatedNodes = 100;
constexpr int kPodsPerNode = 4;
constexpr int kTeams = 4;
constexpr int kCeiling = 100'000;  // all amounts here are millicores
constexpr int kRequest = 50;
constexpr int kLimit = 2000;
constexpr Duration kInterval = 30s;

constexpr std::chrono::microseconds kQuotaPeriod = 100ms;

// A pod's workload, and its cgroup as the kernel would keep it.
struct SimulatedPod {
  std::string uid;
  int appetite = 0;
  int wanted = 0;  // its appetite, with noise
  int used_since_report = 0;
  CpuState cgroup{{.path = uid, .cpu_time = 0s, .periods = 0, .throttled_periods = 0},
                  {kQuotaPeriod * kLimit / 1000, kQuotaPeriod}};

  [[nodiscard]] int Use() const { return std::min(wanted, static_cast<int>(*cgroup.max.quota * 1000 / kQuotaPeriod)); }

  void RunForASecond(Instant end) {
    used_since_report += Use();
    cgroup.sample.taken = end;
    *cgroup.sample.cpu_time += Use() * 1ms;
    *cgroup.sample.periods += 1s / kQuotaPeriod;
    if (wanted > Use()) *cgroup.sample.throttled_periods += 1s / kQuotaPeriod;
  }
};

struct SimulatedNode {
  std::vector<SimulatedPod> pods;
  Ledger ledger;
  ReportPacer reports;
  BudgetPacer budgets;
  Budget stored;
  BudgetReceiver receiver{""};
  Enforcer enforcer{{}, false};

  CpuState& CgroupAt(const std::string& path) { return std::ranges::find(pods, path, &SimulatedPod::uid)->cgroup; }

  void Enforce(Instant now) {
    receiver.Expire(now);
    const Enforcer::Step step = enforcer.Tick(
        receiver.budget(), &ledger, [this](const std::string& path) { return CgroupAt(path); }, now);
    for (const Enforcer::Write& write : step.writes) CgroupAt(write.path).max = write.value;
  }

  NodeReport Measure() {
    NodeReport report{.heartbeat = 70s, .enforcement = EnforcementMode::kOn};
    std::map<std::string, PodEnforcement> states = enforcer.States();
    for (SimulatedPod& pod : pods) {
      report.pods.push_back({.uid = pod.uid,
                             .use = {Quantity::Millis(std::exchange(pod.used_since_report, 0) / 10), Q("1Mi")},
                             .enforcement = std::make_shared<PodEnforcement>(states[pod.uid])});
    }
    return report;
  }
};

class Simulation {
 public:
  explicit Simulation(unsigned seed) : dice_(seed) {
    const ResourceList ceiling{{kCpu, Quantity::Millis(kCeiling)}};
    cluster_.quotas = NoQuotas();
    AddQuota(cluster_.quotas, KoordinatorQuota{{.ns = "n", .name = "all", .max = ceiling, .opt_in = {.cpu = true}}});
    for (int team = 0; team < kTeams; ++team) {
      const ResourceList min{{kCpu, Quantity::Units(5L * team)}};
      AddQuota(cluster_.quotas, KoordinatorQuota{{"n", std::to_string(team), min, ceiling}, "all"});
    }
    for (unsigned i = 0; i < kSimulatedNodes; ++i) {
      nodes_.push_back({.reports = ReportPacer(kInterval, seed + i)});
      cluster_.node_usages.push_back(
          std::make_shared<NodeUsage>(NodeUsage{.node = std::to_string(i), .report = NodeReport()}));
      std::vector<Pod> pods(kPodsPerNode);
      for (int k = 0; k < kPodsPerNode; ++k) pods[k] = AddPod(i, std::to_string(i) + '-' + std::to_string(k));
      nodes_.back().ledger = LedgerWithCgroups(pods);
      nodes_.back().receiver.Receive({}, now_);
    }
  }

  // A share of the pods get a new appetite of up to `most`, or fall idle.
  void Shift(int one_in, int most) {
    for (SimulatedNode& node : nodes_) {
      for (SimulatedPod& pod : node.pods) {
        if (dice_.OneIn(one_in)) pod.appetite = dice_.OneIn(3) ? 0 : dice_.Between(0, most);
      }
    }
  }

  // Returns the total use in this second.
  int Tick() {
    now_ += 1s;
    ++seconds_;
    int total = 0;
    for (int i = 0; i < kSimulatedNodes; ++i) {
      SimulatedNode& node = nodes_[i];
      for (SimulatedPod& pod : node.pods) {
        pod.wanted = std::min(kLimit, pod.appetite * dice_.Between(95, 105) / 100);
        pod.RunForASecond(now_);
        total += pod.Use();
        EXPECT_GE(pod.Use(), std::min(pod.wanted, kRequest));
      }
      if ((seconds_ + i) % 2 == 0) node.Enforce(now_);
      if ((seconds_ + i) % 10 == 0) Report(i);
    }
    Aggregate();
    return total;
  }

  // The least that any pod gets which wants more.
  [[nodiscard]] std::optional<int> LeanestCap() const {
    std::optional<int> least;
    for (const SimulatedNode& node : nodes_) {
      for (const SimulatedPod& pod : node.pods) {
        if (pod.Use() < pod.wanted) least = std::min(least.value_or(kLimit), pod.Use());
      }
    }
    return least;
  }

  [[nodiscard]] bool HasBudgets() const {
    return std::ranges::any_of(nodes_, [](const SimulatedNode& node) { return !node.receiver.budget().pods.empty(); });
  }
  [[nodiscard]] double WritesPerNodeAndInterval(int writes) const { return 30.0 * writes / kSimulatedNodes / seconds_; }

  int report_writes = 0;
  int budget_writes = 0;

 private:
  Pod AddPod(unsigned node, const std::string& name) {
    Pod pod = RunningPod(name, {.requests = {{kCpu, Quantity::Millis(kRequest)}}});
    pod.name.ns = "n";
    pod.quota_labels[std::string(koordinator::kPodLabel)] = std::to_string(dice_.Between(0, kTeams - 1));
    cluster_.pods.push_back(
        std::make_shared<ClusterPod>(ClusterPod{.charge = ChargeOf(pod), .node = std::to_string(node), .uid = name}));
    nodes_[node].pods.push_back({name});
    return pod;
  }

  void Report(int index) {
    const NodeReport report = nodes_[index].Measure();
    if (!nodes_[index].reports.IsDue(report, now_)) return;
    nodes_[index].reports.NoteWritten(report, now_);
    cluster_.node_usages[index] = std::make_shared<NodeUsage>(
        NodeUsage{.node = std::to_string(index), .revision = {"", ++report_writes}, .report = report});
  }

  void Aggregate() {
    cluster_.taken = now_;
    const ClusterLedger ledger = BuildClusterLedger(std::make_shared<ClusterSnapshot>(cluster_), tracker_);
    std::map<std::string, Budget> budgets = planner_.Plan(ledger, tracker_);
    for (int i = 0; i < kSimulatedNodes; ++i) {
      const Budget& budget = budgets[std::to_string(i)];
      SimulatedNode& node = nodes_[i];
      if (seconds_ % 30 == 1) node.receiver.Renew({{1, seconds_}, BudgetLifetime(kInterval)}, now_);
      if (!node.budgets.IsDue(node.stored, budget, {kInterval, kInterval}, now_)) continue;
      node.budgets.NoteWritten({kInterval, kInterval}, now_);
      node.stored = budget;
      node.receiver.Receive({{1, ++budget_writes}, BudgetLifetime(kInterval), budget}, now_);
    }
  }

  Dice dice_;
  Instant now_ = Instant() + 24h;
  int seconds_ = 0;
  std::vector<SimulatedNode> nodes_;
  ClusterSnapshot cluster_;
  NodeTracker tracker_;
  BudgetPlanner planner_{2 * kInterval};
};

class EnforcementSimulation : public testing::TestWithParam<unsigned> {};

TEST_P(EnforcementSimulation, TheTotalIsWithinATenthOfTheCeilingAMinuteAfterEachShift) {
  Simulation cluster(GetParam());
  using Shift = std::pair<int, int>;
  for (const auto& [one_in, most] :
       {Shift(1, 2000), Shift(2, 1000), Shift(1, 1000), Shift(5, 2000), Shift(1, 2000), Shift(1, 950)}) {
    cluster.Shift(one_in, most);
    for (int second = 1; second < 60; ++second) cluster.Tick();
    for (int second = 60; second < 120; ++second) {
      ASSERT_NEAR(cluster.Tick(), kCeiling, kCeiling / 10.0) << second << " s after a shift to " << most;
      // A third of an even split: the team without a guarantee is due less than the others.
      ASSERT_GT(cluster.LeanestCap(), kCeiling / (kSimulatedNodes * kPodsPerNode) / 3);
    }
  }
  EXPECT_LT(cluster.WritesPerNodeAndInterval(cluster.report_writes), 1.2);
  EXPECT_LT(cluster.WritesPerNodeAndInterval(cluster.budget_writes), 1.5);

  cluster.Shift(1, 400);
  for (int second = 0; second < 60; ++second) cluster.Tick();
  EXPECT_TRUE(cluster.HasBudgets());
  for (int second = 0; second < 60; ++second) cluster.Tick();
  EXPECT_FALSE(cluster.HasBudgets());
}

INSTANTIATE_TEST_SUITE_P(Seeds, EnforcementSimulation, testing::Values(1, 2, 3));

}  // namespace

}  // namespace nodeledger
