// The aggregator's real caches, decoders, arithmetic and encoders on a made-up cluster, in simulated time.
// Run it by itself: the peak memory is that of the process.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include "agent/cluster/aggregator.h"
#include "helpers/dice.h"
#include "reporters/usage/node_usage_wire.h"
#include "support/json_output.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

constexpr int kPodsPerNode = 30;
constexpr int kPodsPerNamespace = 30;
constexpr Duration kWarmUp = 1min;
constexpr Duration kMeasured = 2min;

Duration CpuTime() { return Duration(std::clock() * (std::nano::den / CLOCKS_PER_SEC)); }

std::string UidOf(int number) { return fmt::format("{:08x}-0b55-4452-9673-0ad6ef917c0a", number); }
std::string Team(int number) { return fmt::format("engineering-team-{}", number); }
std::string NodeName(int number) { return fmt::format("worker-{}.cluster.example", number); }

std::string Metadata(const std::string& ns, const std::string& name, int uid, const std::string& more = "") {
  return fmt::format(R"("metadata":{{"namespace":"{}","name":"{}","uid":"{}","resourceVersion":"1"{}}})", ns, name,
                     UidOf(uid), more);
}

// Stands in for the API server: it answers a write, and shows it in the watch.
class Server final : public kube::Writer {
 public:
  JsonDocument Create(const std::string& path, const std::string& object) override {
    ++writes;
    const JsonDocument sent = JsonDocument::Parse(object);
    if (!path.ends_with("/quotausages")) return JsonDocument::Parse(object);
    return Store(path + '/' + sent.root()["metadata"]["name"].Text(), sent.root()["metadata"]["ownerReferences"],
                 sent.root()["status"]);
  }
  JsonDocument JsonPatch(const std::string& path, const std::string& patch) override {
    ++writes;
    const JsonDocument sent = JsonDocument::Parse(patch);
    return Store(path, sent.root().Items()[1]["value"], sent.root().Items()[2]["value"]);
  }
  JsonDocument MergePatch(const std::string& path, const std::string& /*patch*/) override {
    throw std::logic_error(path);
  }
  void Delete(const std::string& path, const std::string& /*uid*/) override { throw std::logic_error(path); }

  kube::Store* watch = nullptr;
  int writes = 0;

 private:
  JsonDocument Store(const std::string& path, JsonView owners, JsonView status) const {
    const std::vector<std::string_view> parts = Split(path, '/');
    const std::string more = fmt::format(R"(,"generation":{0},"resourceVersion":"{0}","ownerReferences":{1})", writes,
                                         JsonOutput::CopyOf(owners).Compact());
    JsonDocument stored = JsonDocument::Parse(
        fmt::format(R"({{{},"status":{}}})", Metadata(std::string(parts[4]), std::string(parts[6]), 0, more),
                    JsonOutput::CopyOf(status).Compact()));
    watch->Changed(stored.root());
    return stored;
  }
};

class FedCluster {
 public:
  explicit FedCluster(int nodes) : nodes_(nodes), term_(settings_, server_, totals_) {
    for (const auto& [collection, store] : term_.Feeds()) {
      store->EndList();
      stores_[collection.path.substr(collection.path.rfind('/') + 1)].push_back(store);
    }
    server_.watch = stores_["quotausages"][0];
    // Each namespace has a ResourceQuota and a place in a Koordinator tree, ten wide.
    for (int team = 0; team < nodes * kPodsPerNode / kPodsPerNamespace; ++team) {
      const std::string parent = fmt::format(R"(,"labels":{{"quota.scheduling.koordinator.sh/parent":"{}"}})",
                                             team == 0 ? "" : Team((team - 1) / 10));
      Feed("namespaces", '{' + Metadata("", Team(team), team) + '}');
      Feed("resourcequotas", '{' + Metadata(Team(team), "compute", team) +
                                 R"(,"spec":{"hard":{"requests.cpu":"50","requests.memory":"50Gi","pods":"99"}}})");
      Feed("elasticquotas",
           '{' + Metadata(Team(team), Team(team), team, parent) + R"(,"spec":{"max":{"cpu":"1M","memory":"1Pi"}}})");
    }
    for (int node = 0; node < nodes; ++node) {
      Feed("nodes", '{' + Metadata("", NodeName(node), node) +
                        R"(,"status":{"allocatable":{"cpu":"64","memory":"256Gi","pods":"110"}}})");
    }
    for (int pod = 0; pod < nodes * kPodsPerNode; ++pod) FeedPod(pod);
    for (int node = 0; node < nodes; ++node) Report(node);
  }

  // One second of the cluster's life: a thousandth of the pods change, and every node reports as often as it may.
  void Tick(Duration time) {
    for (int node = static_cast<int>(time / 1s % 30); node < nodes_; node += 30) Report(node);
    for (int change = 0; change < nodes_ * kPodsPerNode / 1000; ++change)
      FeedPod(dice_.Between(0, nodes_ * kPodsPerNode - 1));
    if (time % 1min == Duration() && samples_) Timed([this] { Scrape(); });
    if (time < next_round_) return;
    const Duration cost = Timed([&] {
      samples_ = term_.Round(Instant() + 1h + time, WallTime(1h + time / 1s * 1s), [] { return true; }).samples;
    });
    next_round_ = time + cost + Aggregator::PauseAfter(cost, settings_);
  }

  [[nodiscard]] Duration spent() const { return spent_; }
  [[nodiscard]] int writes() const { return server_.writes; }
  [[nodiscard]] std::size_t measured_quotas() const {
    return std::ranges::count_if(samples_.value(),
                                 [](const QuotaSample& quota) { return quota.used.cpu > Quantity(); });
  }

 private:
  template <typename Work>
  Duration Timed(const Work& work) {
    const Duration before = CpuTime();
    work();
    const Duration cost = CpuTime() - before;
    spent_ += cost;
    return cost;
  }

  void Feed(const std::string& kind, const std::string& text) {
    Timed([&] {
      const JsonDocument object = JsonDocument::Parse(text);
      stores_[kind][0]->Changed(object.root());
    });
  }

  void FeedPod(int pod) {
    const int team = pod % (nodes_ * kPodsPerNode / kPodsPerNamespace);
    const std::string amounts =
        fmt::format(R"({{"cpu":"{}m","memory":"{}Mi"}})", dice_.Between(100, 900), dice_.Between(100, 900));
    Feed(
        "pods",
        fmt::format(
            R"({{{0},"spec":{{"nodeName":"{1}","containers":[{{"name":"main","resources":{{"requests":{2},"limits":{2}}}}}]}},"status":{{"phase":"Running"}}}})",
            Metadata(Team(team), fmt::format("checkout-api-5d78c9869d-{}", pod), pod), NodeName(pod / kPodsPerNode),
            amounts));
  }

  void Report(int node) {
    NodeReport report{70s};
    for (int pod = node * kPodsPerNode; pod < (node + 1) * kPodsPerNode; ++pod) {
      const Use use{Quantity::Millis(dice_.Between(1, 900)), Quantity::Bytes(dice_.Between(1, 1 << 29))};
      report.pods.push_back({UidOf(pod),
                             use,
                             {Quantity(), Quantity::Bytes(1U << 18U)},
                             0,
                             {Quantity::Units(reports_), Quantity::Units(reports_)}});
    }
    std::string text = NodeUsageJson(NodeName(node), "", report, {});
    Feed("nodeusages", text.insert(text.find("\"name\""), fmt::format(R"("generation":{},)", ++reports_)));
  }

  void Scrape() const {
    Exposition out;
    AddQuotaMetrics(samples_.value(), out);
    benchmark::DoNotOptimize(std::move(out).Render());
  }

  int nodes_;
  Dice dice_{1};
  AggregatorSettings settings_;
  Server server_;
  AggregatorTotals totals_;
  Term term_;
  std::map<std::string, std::vector<kube::Store*>> stores_;
  std::optional<std::vector<QuotaSample>> samples_;
  Duration next_round_{};
  Duration spent_{};
  int reports_ = 0;
};

void Aggregate(benchmark::State& state) {
  while (state.KeepRunning()) {
    const auto nodes = static_cast<int>(state.range(0));
    FedCluster cluster(nodes);
    Duration time{};
    for (; time < kWarmUp; time += 1s) cluster.Tick(time);
    const Duration spent = cluster.spent();
    const int writes = cluster.writes();
    for (; time < kWarmUp + kMeasured; time += 1s) cluster.Tick(time);

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["peak_MiB"] = static_cast<double>(usage.ru_maxrss) / 1024;  // NOLINT(*-union-access)
    state.counters["cores"] = std::chrono::duration<double>(cluster.spent() - spent) / kMeasured;
    state.counters["writes_per_node_and_30s"] =
        static_cast<double>(cluster.writes() - writes) / nodes / (kMeasured / 30s);
    state.counters["measured_quotas"] = static_cast<double>(cluster.measured_quotas());
  }
}
BENCHMARK(Aggregate)->ArgName("nodes")->Arg(500)->Arg(5000)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace

}  // namespace nodeledger
