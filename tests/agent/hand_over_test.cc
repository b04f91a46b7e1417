// The real protocol between agents and aggregators, in simulated time, with a fault at each of its steps.
// Only the kernel, the election and the API server are simulated.

#include <list>
#include <set>

#include "accounting/enforcement/budget_receiver.h"
#include "agent/cluster/term.h"
#include "helpers/dice.h"
#include "helpers/fake_api.h"
#include "helpers/simulated_process.h"
#include "reporters/usage/node_reporter.h"

namespace nodeledger {
namespace {

// The requests of the hand-over. The first three are an agent's.
constexpr std::array<std::string_view, 10> kHandOverSteps = {
    "read nodeusages",   "read nodebudgets", "write nodeusages",  "read usagetotals",     "write page",
    "write usagetotals", "delete page",      "write nodebudgets", "write budgetrenewals", "write quotausages"};
enum class Mishap : std::uint8_t { kFreeze, kKillBefore, kKillAfter, kLostReply, kLandsLate, kCount };

constexpr Duration kTrialStep = 2s;
constexpr Duration kStormTime = 6min;
constexpr Duration kFreezeTime = 40s;

struct TrialAgent : Process {
  using Process::Process;

  std::optional<NodeReporter> reporter;
  std::map<std::string, MeteredCgroup> ended;  // as its inotify has shown them
  kube::Cache<NodeBudget> budgets{kube::Shared(DecodeNodeBudget)};
  kube::Cache<BudgetRenewal> renewals{kube::Shared(DecodeBudgetRenewal)};
  BudgetReceiver receiver{""};
  Quantity highest_ceiling;
};

struct TrialAggregator : Process {
  using Process::Process;

  AggregatorMemory memory;
  std::optional<Term> term;
};

// Each node has a hungry pod in the namespace "steady", and a stream of short pods in "jobs".
struct TrialNode {
  std::string name;
  Duration steady{};
  Duration jobs{};
  std::list<TrialAgent> agents;
};

MeteredPod TrialPod(const std::string& uid, const std::string& ns) {
  return {uid, std::make_shared<Binding>(Binding{.ns = ns})};
}

class HandOver : public testing::TestWithParam<unsigned> {
 protected:
  HandOver() {
    for (const char* ns : {"steady", "jobs"})
      server_.Create("/api/v1/namespaces", fmt::format(R"({{"metadata":{{"name":"{}"}}}})", ns));
    server_.Create(
        "/api/v1/namespaces/steady/resourcequotas",
        R"({"metadata":{"name":"q","annotations":{"nodeledger.io/enforce":"cpu"}},"spec":{"hard":{"cpu":"100m"}}})");
    for (const char* name : {"a", "b"}) {
      nodes_.push_back({name});
      server_.Create(
          "/api/v1/namespaces/steady/pods",
          fmt::format(
              R"({{"metadata":{{"name":"{0}","uid":"{0}"}},"spec":{{"nodeName":"{0}","containers":[{{"name":"c"}}]}},
                                     "status":{{"phase":"Running"}}}})",
              name));
    }
  }

  void RunFor(Duration time) {
    for (const Instant end = clock_.Now() + time; clock_.Now() < end;) Step();
  }

  // The kernel's counters are all zero until the first agents have reported, so that the totals can be compared.
  void RunTrial(const std::function<void()>& halfway = [] {}) {
    RunFor(1min);
    is_busy_ = is_stormy_ = true;
    RunFor(kStormTime / 2);
    halfway();
    RunFor(kStormTime / 2);
    is_stormy_ = false;
    RunFor(3min);
    for (const TrialNode& node : nodes_) {
      const Budget& budget = std::ranges::find_if(node.agents, IsRunning)->receiver.budget();
      EXPECT_EQ(budget.quotas.empty() ? std::nullopt : budget.quotas.front().ceiling, ceilings_.rbegin()->first);
    }
    is_busy_ = false;
    RunFor(3min);
  }

  Quantity Stored(const std::string& account) {
    return ReadBook(NewAggregator()).book->accounts.at(account).totals.cpu;
  }

  Quantity Used(Duration TrialNode::*counter) {
    Duration sum{};
    for (const TrialNode& node : nodes_) sum += node.*counter;
    return InSeconds(sum);
  }

  // The sum of one counter over all processes, dead or alive.
  Quantity Served(const std::string& account) {
    Quantity sum;
    for (const TrialAggregator& aggregator : aggregators_) {
      const auto& counters = aggregator.memory.totals.counters->by_account();
      if (counters.contains(account)) sum += counters.at(account).cpu;
    }
    return sum;
  }

  // Every watch starts again, as after the restart of the API server that a restore needs.
  void Restore(const std::map<std::string, std::string>& backup) {
    for (const auto& [path, object] : backup) {
      if (path.find("nodeledger.io") != std::string::npos) server_.objects[path] = object;
    }
    std::erase_if(server_.objects, [&backup](const auto& object) { return !backup.contains(object.first); });
    late_.clear();
    leader_ = nullptr;
    for (TrialNode& node : nodes_) {
      for (TrialAgent& agent : node.agents) WatchBudgets(agent);
    }
  }

  SimulatedServer server_;
  int aimed_mishaps_ = 0;

 private:
  std::string Send(Process& process, const std::string& step, const Process::Request& request) {
    const bool is_aimed = step == kHandOverSteps.at(GetParam() % kHandOverSteps.size());
    const bool is_struck = is_aimed ? aimed_mishaps_ == 0 || dice_.OneIn(5) : dice_.OneIn(60);
    if (!is_stormy_ || !is_struck || is_nested_) return request();
    constexpr auto kMishaps = static_cast<int>(Mishap::kCount);
    aimed_mishaps_ += is_aimed ? 1 : 0;
    const auto mishap =
        static_cast<Mishap>(is_aimed ? GetParam() / kHandOverSteps.size() % kMishaps : dice_.Between(0, kMishaps - 1));
    if (mishap == Mishap::kFreeze) {
      process.is_frozen = is_nested_ = true;
      RunFor(kFreezeTime);
      process.is_frozen = is_nested_ = false;
      return request();
    }
    if (mishap == Mishap::kLandsLate) late_.emplace(clock_.Now() + dice_.Between(1, 40) * 1s, request);
    if (mishap == Mishap::kKillAfter || mishap == Mishap::kLostReply) Attempt(request);
    if (mishap == Mishap::kKillBefore || mishap == Mishap::kKillAfter) throw Killed();  // NOLINT(*-exception-baseclass)
    throw kube::ApiError(kube::kNoResponse, "timed out");
  }

  TrialAggregator& NewAggregator() {
    TrialAggregator& aggregator = aggregators_.emplace_back(server_, std::bind_front(&HandOver::Send, this));
    aggregator.memory.totals.writer = std::to_string(aggregators_.size());
    aggregator.memory.totals.page_bytes = 700;
    return aggregator;
  }

  void WatchBudgets(TrialAgent& agent) {
    agent.watches = {{server_, kNodeBudgetsPath, agent.budgets}, {server_, kBudgetRenewalsPath, agent.renewals}};
  }

  void StartAgent(TrialNode& node) {
    TrialAgent& agent = node.agents.emplace_back(server_, std::bind_front(&HandOver::Send, this));
    // The node's wall clock is wrong by another amount for each agent.
    agent.reporter.emplace(
        NodeReporter::Settings{node.name, ++agents_started_, 30s, {"boot", dice_.Between(0, 999) * 1s, 10s}});
    agent.receiver = BudgetReceiver(node.name);
    WatchBudgets(agent);
  }

  static bool IsRunning(const Process& process) { return !process.is_dead && !process.is_frozen; }

  template <typename Work>
  static void RunUnlessKilled(Process& process, const Work& work) {
    try {
      work();
    } catch (const Killed&) {
      process.is_dead = true;
    } catch (const kube::ApiError&) {  // NOLINT(*-empty-catch): the next pass tries again
    }
  }

  void RunKernel(TrialNode& node) {
    if (!is_busy_) return;
    node.steady += dice_.Between(1500, 2000) * 1ms;
    if (!dice_.OneIn(3)) return;
    const Duration spent = dice_.Between(1, 1500) * 1ms;
    node.jobs += spent;
    const std::string uid = fmt::format("job-{}", ++jobs_);
    const Instant now = clock_.Now();
    for (TrialAgent& agent : node.agents) {
      if (IsRunning(agent)) agent.ended[uid] = {TrialPod(uid, "jobs"), {now - 1500ms, now - 1ms, now - 2ms, spent}};
    }
  }

  void ReceiveBudget(const TrialNode& node, TrialAgent& agent) {
    const Instant now = clock_.Now();
    for (SimulatedServer::Watch& watch : agent.watches) watch.CatchUp();
    const auto budgets = agent.budgets.Read().objects;
    const auto own = std::ranges::find(budgets, node.name, &NodeBudget::node);
    agent.receiver.Receive(own == budgets.end() ? IssuedBudget() : (*own)->spec.issued, now);
    const auto renewals = agent.renewals.Read().objects;
    agent.receiver.Renew(renewals.empty() ? Renewal() : renewals.front()->spec, now);
    agent.receiver.Expire(now);
    if (agent.receiver.budget().quotas.empty()) return;
    // The ceiling only ever rises, so a lower one means an older budget.
    const Quantity ceiling = agent.receiver.budget().quotas.front().ceiling.value();
    EXPECT_GE(ceiling, agent.highest_ceiling);
    agent.highest_ceiling = ceiling;
    const auto replaced = ceilings_.upper_bound(ceiling);
    EXPECT_LT(replaced == ceilings_.end() ? Duration() : now - replaced->second, 4min);
  }

  void RunAgent(TrialNode& node, TrialAgent& agent, bool makes_pass) {
    ReceiveBudget(node, agent);
    if (!makes_pass) return;
    MeterPass pass{clock_.Now(), true, 8, node.steady + node.jobs, std::exchange(agent.ended, {})};
    pass.cgroups[node.name] = {
        TrialPod(node.name, "steady"), {.read = pass.taken, .cpu_time = node.steady}, {.use = {Q("9"), Q("1Mi")}}};
    agent.reporter->Observe(pass, EnforcementMode::kOn, "");
    RunUnlessKilled(agent, [&] { agent.reporter->ReportIfDue(agent, clock_.Now()); });
  }

  void RunNode(TrialNode& node) {
    RunKernel(node);
    const auto running = std::ranges::count_if(node.agents, IsRunning);
    if (is_stormy_ ? dice_.OneIn(running == 0 ? 5 : 50) : running == 0) StartAgent(node);
    // Agents may overlap, until the storm is over.
    if (running > 1 && (!is_stormy_ || dice_.OneIn(15))) std::ranges::find_if(node.agents, IsRunning)->is_dead = true;
    int phase = 0;
    for (TrialAgent& agent : node.agents) {
      ++phase;
      if (IsRunning(agent)) RunAgent(node, agent, (steps_ + phase) % 5 == 0);
    }
  }

  void Elect() {
    const auto standby = std::ranges::find_if(
        aggregators_, [this](const TrialAggregator& each) { return IsRunning(each) && &each != leader_; });
    leader_ = standby != aggregators_.end() && dice_.OneIn(2) ? &*standby : &NewAggregator();
    leader_->term.emplace(settings_, leader_->memory);
    leader_->watches.clear();
    for (const auto& [collection, store] : leader_->term->Feeds())
      leader_->watches.emplace_back(server_, collection.path, *store);
  }

  void RunAggregator() {
    const Instant now = clock_.Now();
    if (leader_ != nullptr && IsRunning(*leader_)) renewed_ = now;
    if (now - renewed_ > 15s || (is_stormy_ && dice_.OneIn(60))) Elect();
    if (leader_ == nullptr || !IsRunning(*leader_)) return;
    TrialAggregator& leader = *leader_;
    for (SimulatedServer::Watch& watch : leader.watches) {
      if (!dice_.OneIn(4)) watch.CatchUp();
    }
    leader.term->Round(now, WallTime(std::chrono::floor<std::chrono::seconds>(now.time_since_epoch())), kTrialStep);
    // A leader that is replaced during a write still finishes that write, with all its requests.
    RunUnlessKilled(leader, [&] {
      while (&leader == leader_ && leader.term->queue().SendNext(leader, clock_) == clock_.Now()) {
      }
    });
  }

  void Step() {
    clock_.Advance(kTrialStep);
    ++steps_;
    while (!late_.empty() && late_.begin()->first <= clock_.Now()) Attempt(late_.extract(late_.begin()).mapped());
    const Quantity ceiling = ceilings_.rbegin()->first * 2;
    if (is_stormy_ && steps_ % 25 == 0 && ceiling < Q("15")) {
      ceilings_[ceiling] = clock_.Now();
      server_.JsonPatch("/api/v1/namespaces/steady/resourcequotas/q",
                        fmt::format(R"([{{"op":"add","path":"/spec/hard/cpu","value":"{}"}}])", ceiling.ToString()));
    }
    for (TrialNode& node : nodes_) RunNode(node);
    RunAggregator();
  }

  Dice dice_{GetParam()};
  FakeClock clock_;
  const AggregatorSettings settings_{.cpu = EnforcementMode::kOn};
  std::list<TrialNode> nodes_;
  std::list<TrialAggregator> aggregators_;
  TrialAggregator* leader_ = nullptr;
  Instant renewed_;
  std::multimap<Instant, Process::Request> late_;
  std::map<Quantity, Instant> ceilings_ = {{Q("100m"), Instant()}};  // with the time when each was set
  std::uint32_t agents_started_ = 0;
  int steps_ = 0;
  int jobs_ = 0;
  bool is_busy_ = false;
  bool is_stormy_ = false;
  bool is_nested_ = false;
};

TEST_P(HandOver, LosesNothingDoublesNothingAndLeavesNoOldBudget) {
  RunTrial();
  EXPECT_GT(aimed_mishaps_, 0);
  const Quantity steady = Used(&TrialNode::steady);
  EXPECT_EQ(Stored("Namespace/steady"), steady);
  EXPECT_EQ(Stored("ResourceQuota/steady/q"), steady);
  EXPECT_EQ(Stored("Namespace/jobs") + Stored(kUnattributed), Used(&TrialNode::jobs));
  EXPECT_LE(Served("Namespace/steady"), steady);
  const JsonDocument usage = JsonDocument::Parse(server_.Get(QuotaUsagesPathIn("steady") + "/q"));
  EXPECT_EQ(Q(usage.root()["status"]["totals"]["cpuSeconds"].Text()), steady);
  const auto is_page = [](const auto& object) { return object.first.starts_with(kUsageTotalsPath); };
  EXPECT_LE(std::ranges::count_if(server_.objects, is_page), 6);
}

INSTANTIATE_TEST_SUITE_P(Seeds, HandOver, testing::Range(0U, 200U));

class EtcdRestore : public HandOver {};

TEST_P(EtcdRestore, DoublesNothing) {
  RunTrial([this] {
    const std::map<std::string, std::string> backup = server_.objects;
    RunFor(90s);
    Restore(backup);
  });
  EXPECT_LE(Stored("Namespace/steady"), Used(&TrialNode::steady));
  EXPECT_GE(Stored("Namespace/steady") * 3, Used(&TrialNode::steady));
  EXPECT_LE(Stored("Namespace/jobs") + Stored(kUnattributed), Used(&TrialNode::jobs));
}

INSTANTIATE_TEST_SUITE_P(Seeds, EtcdRestore, testing::Range(0U, 20U));

}  // namespace
}  // namespace nodeledger
