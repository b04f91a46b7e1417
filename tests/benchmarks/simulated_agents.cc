// Thousands of agents in one process, for tests/benchmarks/cluster. Each has the real meter, pacer, reporter and budget
// receiver, and talks to the API server. Only its kernel is simulated. Its NodeState is that of a standard node, and
// changes with each pod that comes or goes.
//
// Usage: simulated_agents KUBECONFIG NODES
// Each line of standard input is one of:
//   own NODE UID_OF_THE_NODE
//   add NODE UID NAMESPACE MILLICORES AGE_IN_SECONDS
//   remove NODE UID
//   scale NAMESPACE FACTOR
//   start
//   status    prints a line of JSON

#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <iostream>
#include <random>
#include <sstream>

#include "accounting/enforcement/budget_receiver.h"
#include "accounting/enforcement/node_caps.h"
#include "helpers/standard_node.h"
#include "kube/cache.h"
#include "reporters/enforcement/budget_wire.h"
#include "reporters/state/state_reporter.h"
#include "reporters/usage/node_reporter.h"
#include "support/sleep.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr Duration kPassInterval = 10s;
constexpr std::size_t kThreads = 8;
// Each pod's use wanders around its mean: the logarithm has this standard deviation, and forgets in this many passes.
constexpr double kWander = 0.15;
constexpr double kPassesToForget = 30;

struct WanderingPod {
  MeteredPod pod;
  double millicores = 0;
  double wander = 0;
  Duration cpu_time{};
  DemandEstimator estimator;
  std::optional<Cap> cap;
  bool is_removed = false;
};

struct SimulatedAgent {
  SimulatedAgent(const std::string& name, unsigned seed)
      : reporter({name, seed, 30s, {"6b1e3a52-7c1d-4b0e-9d55-0f6f3c1c2a77", 1'790'000'000s, kPassInterval}}),
        state_reporter(name),
        receiver(name),
        random(seed) {}

  NodeReporter reporter;
  StateReporter state_reporter;
  std::string node_uid;  // set before the start
  std::mutex mutex;      // guards all below
  BudgetReceiver receiver;
  std::minstd_rand random;
  std::map<std::string, WanderingPod> pods;
  Duration node_counter{};
};

std::string NodeName(std::size_t number) { return fmt::format("ip-10-0-{:04}.eu-west-1.compute.internal", number); }

class Fleet {
 public:
  Fleet(const std::string& kubeconfig, unsigned nodes) : cluster_(kube::LoadKubeconfig({kubeconfig})) {
    for (unsigned i = 0; i < nodes; ++i) {
      SimulatedAgent& agent = agents_.emplace_back(NodeName(i), i + 1);
      agent.receiver.Receive({}, steady_clock::now());
      agent.receiver.Renew({}, steady_clock::now());
      agent.state_reporter.NoteChange(steady_clock::now());
      by_name_[NodeName(i)] = &agent;
    }
  }

  void Obey(const std::string& line) {
    std::istringstream words(line);
    std::string command;
    words >> command;
    if (command == "start") return Start();
    if (command == "status") return PrintStatus();
    std::string name;
    if (command == "scale") {
      double factor = 1;
      words >> name >> factor;
      return scales_.With([&](auto& scales) { scales[name] = factor; });
    }
    std::size_t node = 0;
    words >> node >> name;
    SimulatedAgent& agent = agents_.at(node);
    const std::lock_guard lock(agent.mutex);
    if (command == "own") return agent.node_uid.swap(name);
    agent.state_reporter.NoteChange(steady_clock::now());
    WanderingPod& pod = agent.pods[name];
    pod.is_removed = command == "remove";
    if (pod.is_removed) return;
    std::string ns;
    int age = 0;
    words >> ns >> pod.millicores >> age;
    pod.pod = {name,
               std::make_shared<Binding>(Binding{{.priority_class = "production-default"}, ns}),
               {{kCpu, Quantity::Millis(110)}, {kMemory, Quantity::Bytes(512ULL << 20U)}},
               0,
               steady_clock::now() - age * 1s};
    pod.cpu_time = std::lround(pod.millicores * age) * 1ms;
    pod.wander = std::normal_distribution(0.0, kWander)(agent.random);
  }

 private:
  void Start() {
    threads_.push_back(kube::StartReflecting(cluster_, {kNodeBudgetsPath}, budgets_));
    threads_.push_back(kube::StartReflecting(cluster_, {kBudgetRenewalsPath}, renewals_));
    for (std::size_t first = 0; first < kThreads; ++first)
      threads_.emplace_back([this, first](const std::stop_token& stop) { Run(first, stop); });
  }

  void NoteExpiry(SimulatedAgent& agent) { lapses_ += agent.receiver.Expire(steady_clock::now()) ? 1 : 0; }

  template <typename Deliver>
  void DeliverTo(SimulatedAgent& agent, const Deliver& deliver) {
    const std::lock_guard lock(agent.mutex);
    NoteExpiry(agent);
    deliver(agent.receiver);
  }

  void PrintStatus() {
    JsonOutput with_budget = JsonOutput::Array();
    for (std::size_t i = 0; i < agents_.size(); ++i) {
      DeliverTo(agents_[i], [&](const BudgetReceiver& receiver) {
        if (!receiver.budget().pods.empty()) with_budget.Append(i);
      });
    }
    std::cout << JsonOutput::Object()
                     .Set("reports", reports_.load())
                     .Set("states", states_.load())
                     .Set("failures", failures_.load())
                     .Set("lapses", lapses_.load())
                     .Set("withBudget", std::move(with_budget))
                     .Compact()
              << '\n'
              << std::flush;
  }

  MeterPass Measure(SimulatedAgent& agent) {
    constexpr Quantity kLimit = Quantity::Units(4);
    const std::map<std::string, double> scales = scales_.Get();
    const std::lock_guard lock(agent.mutex);
    NoteExpiry(agent);
    const Budget& budget = agent.receiver.budget();
    MeterPass pass{steady_clock::now(), true, 64};
    std::map<std::string, LocalDemand> demands;
    for (auto& [uid, pod] : agent.pods) {
      if (pod.is_removed) {
        pass.cgroups[uid] = {pod.pod, {.ended = pass.taken, .read = pass.taken, .cpu_time = pod.cpu_time}};
        continue;
      }
      const double kept = 1 - 1 / kPassesToForget;
      pod.wander =
          kept * pod.wander + std::normal_distribution(0.0, kWander * std::sqrt(1 - kept * kept))(agent.random);
      const auto scale = scales.find(pod.pod.binding->ns);
      const Quantity wanted = Quantity::Millis(
          std::lround(pod.millicores * std::exp(pod.wander) * (scale == scales.end() ? 1 : scale->second)));
      const Quantity use = pod.cap ? std::min(wanted, pod.cap->cpu) : wanted;
      const Duration spent(use.nanos() * (kPassInterval / 1s));
      pod.cpu_time += spent;
      agent.node_counter += spent;
      PodReading reading{.throttled_percent = use < wanted ? 60 : 0,
                         .use = {use, Quantity::Bytes(std::lround(3e8 * std::exp(pod.wander / 3)) / 4096 * 4096)},
                         .overhead = {Quantity::Millis(1), Quantity::Bytes(412ULL << 10U)}};
      if (std::ranges::binary_search(budget.pods, uid, {}, &PodBudget::uid)) {
        const Quantity demand = pod.estimator.Next(use, use < wanted ? 0.6 : 0,
                                                   pod.cap ? std::optional(pod.cap->cpu) : std::nullopt, kLimit);
        demands[uid] = {pod.pod.requests.OrZero(kCpu), demand, kLimit};
        reading.enforcement = std::make_shared<PodEnforcement>(PodEnforcement{.cap = pod.cap, .demand = demand});
      }
      pass.cgroups[uid] = {pod.pod, {.read = pass.taken, .cpu_time = pod.cpu_time}, std::move(reading)};
    }
    pass.node_counter = agent.node_counter;
    std::erase_if(agent.pods, [](const auto& pod) { return pod.second.is_removed; });
    const std::map<std::string, Cap> caps = DivideBudget(budget, demands);
    for (auto& [uid, pod] : agent.pods) pod.cap = caps.contains(uid) ? std::optional(caps.at(uid)) : std::nullopt;
    return pass;
  }

  void ReportState(std::size_t number, kube::Api& api) {
    SimulatedAgent& agent = agents_[number];
    const auto read = [&] {
      StateReporter::Reading reading{StandardNode(number), {}, agent.node_uid};
      const std::lock_guard lock(agent.mutex);
      reading.summary.other_requests[kPodSlots] = Quantity::Count(50 + agent.pods.size());
      return reading;
    };
    const Result<bool> wrote = Attempt([&] {
      return agent.state_reporter.ReportIfDue(api, steady_clock::now(),
                                              {StateHeartbeat(30s, agent.reporter.routine_period())}, read);
    });
    if (!wrote) Log(LogLevel::kWarning, wrote.error());
    (wrote ? states_ : failures_) += !wrote || *wrote ? 1 : 0;
  }

  void Run(std::size_t first, const std::stop_token& stop) {
    kube::ApiClient client(cluster_, stop);
    for (Instant round = steady_clock::now();; round = std::max(round + kPassInterval, steady_clock::now() - 1s)) {
      for (std::size_t i = first; i < agents_.size(); i += kThreads) {
        const Duration offset = kPassInterval * static_cast<int>(i) / static_cast<int>(agents_.size());
        if (!Sleep(round + offset - steady_clock::now(), stop)) return;
        NodeReporter& reporter = agents_[i].reporter;
        reporter.Observe(Measure(agents_[i]), EnforcementMode::kOn, agents_[i].node_uid);
        const Result<bool> wrote = Attempt([&] { return reporter.ReportIfDue(client, steady_clock::now()); });
        if (!wrote) Log(LogLevel::kWarning, wrote.error());
        (wrote ? reports_ : failures_) += !wrote || *wrote ? 1 : 0;
        ReportState(i, client);
      }
    }
  }

  kube::Cluster cluster_;
  std::deque<SimulatedAgent> agents_;
  std::map<std::string, SimulatedAgent*> by_name_;
  Guarded<std::map<std::string, double>> scales_;
  std::atomic<int> reports_ = 0;
  std::atomic<int> states_ = 0;
  std::atomic<int> failures_ = 0;
  std::atomic<int> lapses_ = 0;
  // One watch of each kind serves all agents.
  kube::Cache<int> budgets_{[this](JsonView object) {
    const NodeBudget stored = DecodeNodeBudget(object);
    DeliverTo(*by_name_.at(stored.node),
              [&](BudgetReceiver& receiver) { receiver.Receive(stored.spec.issued, steady_clock::now()); });
    return std::make_shared<int>();
  }};
  kube::Cache<int> renewals_{[this](JsonView object) {
    const Renewal renewal = DecodeBudgetRenewal(object).spec;
    for (SimulatedAgent& agent : agents_)
      DeliverTo(agent, [&](BudgetReceiver& receiver) { receiver.Renew(renewal, steady_clock::now()); });
    return std::make_shared<int>();
  }};
  std::vector<std::jthread> threads_;
};

}  // namespace
}  // namespace nodeledger

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv, argv + argc);  // NOLINT(*-pointer-arithmetic)
  const nodeledger::Status status = nodeledger::Attempt([&] {
    nodeledger::Fleet fleet(arguments.at(1), nodeledger::ParseNumber<unsigned>(arguments.at(2)).value());
    for (std::string line; std::getline(std::cin, line);) fleet.Obey(line);
  });
  std::cerr << status.error();
  return status ? 0 : 1;
}
