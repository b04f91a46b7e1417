#include "helpers/node.h"
#include "helpers/standard_node.h"
#include "reporters/state/notation.h"
#include "reporters/state/state_reporter.h"
#include "reporters/topology/summary.h"
#include "support/yaml.h"

namespace nodeledger {
namespace {

PublishedState DecodedState(const std::string& json) {
  const JsonDocument spec = JsonDocument::Parse(json);
  return DecodeNodeStateSpec(spec.root());
}

std::string EncodedState(const NodeSummary& summary) { return NodeStateSpec({summary, {}, 186s}).Compact(); }

TEST(NodeStateFormat, AStandardNodeIsSmallAndComesBackWhole) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const NodeSummary node = StandardNode(seed);
    const std::string json = EncodedState(node);
    EXPECT_LT(json.size(), 3600);
    const NodeSummary decoded = DecodedState(json).summary;
    EXPECT_EQ(decoded.managers->topology.cores, node.managers->topology.cores);
    EXPECT_EQ(EncodedState(decoded), json);
  }
}

TEST(NodeStateFormat, DraDevicesComeBack) {
  NodeSummary node = StandardNode(1);
  node.dra =
      DraSummary{{{{"dra.cpu", 1}, {Q("64"), Q("64"), Q("50"), "dra.cpu/cpu"}}, {{"d.io"}, {Q("2"), Q("2"), {}}}},
                 {{"0000:10:1c.0", 1}}};
  node.pods.at(0).claimed = {{{"dra.cpu", 1}, Q("14")}, {{"d.io"}, Q("1")}};
  const std::string json = EncodedState(node);
  EXPECT_THAT(json, HasSubstr("; dra d.io=1 dra.cpu=14@1"));
  const NodeSummary decoded = DecodedState(json).summary;
  EXPECT_EQ(decoded.dra->figures.at({"d.io"}).available, std::nullopt);
  EXPECT_EQ(EncodedState(decoded), json);
}

TEST(NodeStateFormat, Version1StillOpens) {
  const JsonDocument object = ParseYaml(ReadFile("tests/golden/state-v1.yaml"));
  const NodeSummary node = DecodeNodeStateSpec(object.root()["spec"]).summary;
  EXPECT_TRUE(node.managers->config->full_pcpus_only);
  EXPECT_EQ(node.managers->topology.cores.back(), (CpuSet{3, 7}));
  const PodSummary& pod = node.pods.at(0);
  EXPECT_EQ(pod.Granted(), (ResourceList{{kCpu, Q("4")}, {kMemory, Q("1Gi")}, {kGpu, Q("1")}}));
  EXPECT_EQ(pod.kept_cpus, (CpuSet{3, 7}));
  EXPECT_EQ(pod.idle_cpus, 1);
  EXPECT_THAT(CodesOf(node.findings), ElementsAre("unlisted-cpus"));
  EXPECT_EQ(AdmitReplicas(StateOf(node), PinnedPod(2, 1), Audience::Operator()).count, 1);
}

TEST(NodeStateFormat, AnyPartitionOfCpusComesBack) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const int stride = dice.Between(1, 9);
    std::map<int, CpuSet> by_key;
    CpuSet online;
    for (int cpu = 0; cpu < 40; ++cpu) {
      if (dice.OneIn(15)) continue;
      online.Insert(cpu);
      by_key[seed % 2 == 0 ? cpu / stride : cpu % stride].Insert(cpu);
    }
    std::vector<CpuSet> groups;
    groups.reserve(by_key.size());
    for (const auto& [key, cpus] : by_key) groups.push_back(cpus);
    if (dice.OneIn(3)) dice.Shuffle(groups);
    EXPECT_EQ(ReadCpuGroups(WriteCpuGroups(groups), online), groups) << seed;
  }
}

TEST(NodeStateFormat, AMalformedStateNamesItsField) {
  const std::string good = EncodedState(StandardNode(1));
  for (const auto& [from, to, field] : {std::tuple(R"("version":1)", R"("version":2)", "version"),
                                        {"0,64*64+1", "0,64*65535+0", "cores"},
                                        {"single-numa-node", "new-policy", "kubelet"},
                                        {R"("online":"0-127")", R"("online":"0-8192")", "online"},
                                        {R"("id":1)", R"("id":0)", "zones[1].id"},
                                        {R"("distances":{"0")", R"("distances":{"x")", "zones[0].distances"},
                                        {R"("healthy":4)", R"("healthy":4000000)", "healthy"},
                                        {"main: cpu=", "main: cpu=x", "pods"},
                                        {R"("cpu":"126")", R"("cpu":"-1")", "allocatable.cpu"}}) {
    std::string bad = good;
    bad.replace(bad.find(from), std::string_view(from).size(), to);
    EXPECT_THAT(ErrorOf([&bad] { return DecodedState(bad); }), HasSubstr(field));
  }
}

TEST(NodeStateFormat, AbridgingKeepsTheNodesTotal) {
  Snapshot snapshot = EmptyNode();
  snapshot.node = Node{.allocatable = {{kCpu, Q("7")}, {kPodSlots, Q("110")}}};
  for (const char* name : {"a", "b"})
    AddPod(snapshot, RunningPod(name, {{{kCpu, Q("1500m")}, {"example.com/made-up", Q("1")}}}));
  NodeSummary node = Summarize(BuildLedger({snapshot}));
  Abridge(node);
  EXPECT_THAT(node.pods, IsEmpty());
  EXPECT_EQ(DecodedState(EncodedState(node)).summary.other_requests,
            (ResourceList{{kCpu, Q("3")}, {kPodSlots, Q("2")}}));
}

class RecordingWriter final : public kube::Writer {
 public:
  JsonDocument Create(const std::string& path, const std::string& object) override { return JsonPatch(path, object); }
  JsonDocument MergePatch(const std::string& path, const std::string& patch) override { return JsonPatch(path, patch); }
  JsonDocument JsonPatch(const std::string& /*path*/, const std::string& patch) override {
    if (is_down) throw kube::ApiError(kube::kUnavailable, "down");
    last = patch;
    return JsonDocument::Parse(R"({"metadata":{"resourceVersion":"7"}})");
  }
  void Delete(const std::string& /*path*/, const std::string& /*uid*/) override {}

  bool is_down = false;
  std::string last;
};

TEST(StateReporter, MergesBurstsWaitsForTheTopologyAndBeats) {
  RecordingWriter api;
  StateReporter reporter("node");
  NodeSummary node = EmptyStandardNode();
  const Instant start = Instant() + 1h;
  const auto change = [&](Duration at) {
    node.other_requests[kPodSlots] += Q("1");
    reporter.NoteChange(start + at);
  };
  const auto writes = [&](Duration at, bool is_topology_pending = false) {
    return reporter.ReportIfDue(api, start + at, {120s, is_topology_pending},
                                [&node] { return StateReporter::Reading{node}; });
  };
  EXPECT_FALSE(writes(0s));
  change(0s);
  change(500ms);
  EXPECT_FALSE(writes(900ms));
  EXPECT_TRUE(writes(1s));
  change(2s);
  EXPECT_FALSE(writes(5s));
  EXPECT_TRUE(writes(6s));
  change(20s);
  EXPECT_FALSE(writes(25s, true));
  EXPECT_TRUE(writes(26s, true));
  reporter.NoteChange(start + 40s);
  EXPECT_FALSE(writes(45s));
  EXPECT_EQ(reporter.NextTurn(start + 45s, {120s}), start + 146s);
  EXPECT_TRUE(writes(146s));

  change(160s);
  api.is_down = true;
  EXPECT_THROW(writes(161s), kube::ApiError);
  api.is_down = false;
  EXPECT_TRUE(writes(162s));
  reporter.ReportStop(api);
  EXPECT_THAT(api.last, testing::AllOf(HasSubstr(R"("stopped":true)"), HasSubstr(R"("value":"7")")));
}

TEST(TopologySummary, GivesTheVerdictsOfTheNodeThatPublishedIt) {
  Snapshot snapshot = EmptyNode();
  snapshot.node = Node{.allocatable = {{kCpu, Q("7")}, {kMemory, Q("16Gi")}, {kPodSlots, Q("110")}}};
  AddPod(snapshot, RunningPod("a", {{{kCpu, Q("2")}}}));
  Checkpoint(snapshot, "a", {4, 5});
  const Ledger ledger = BuildLedger({snapshot});
  TopologyObject object = BuildTopologyObject(*ledger.scan, {}).value();
  object.attributes.clear();  // as old exporters write it
  for (int cpus = 1; cpus <= 4; ++cpus) {
    const auto replicas = [cpus](const NodeSummary& node) {
      return AdmitReplicas(StateOf(node), PinnedPod(cpus, 3), Audience::Nobody()).count;
    };
    EXPECT_EQ(replicas(SummarizeTopology(object, snapshot.node->allocatable)), replicas(Summarize(ledger))) << cpus;
  }
  object.zones[0].resources[0].available = Q("9");
  EXPECT_THAT(ErrorOf([&object] { return SummarizeTopology(object, {}); }),
              HasSubstr("node-0 has impossible figures for cpu"));
}

}  // namespace
}  // namespace nodeledger
