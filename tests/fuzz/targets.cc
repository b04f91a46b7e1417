#include "fuzz/targets.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <numeric>
#include <sstream>

#include "accounting/cluster/stranded.h"
#include "cgroups/formats.h"
#include "cgroups/names.h"
#include "collectors/capture/manifest.h"
#include "collectors/kernel/proc_formats.h"
#include "collectors/kubelet/checkpoints.h"
#include "collectors/kubelet/config.h"
#include "collectors/kubelet/pod_resources_wire.h"
#include "collectors/objects/node_decoder.h"
#include "collectors/objects/node_usage_decoder.h"
#include "collectors/objects/object_files.h"
#include "collectors/objects/pod_decoder.h"
#include "collectors/objects/scheduling_decoder.h"
#include "collectors/usage/kubelet_stats.h"
#include "helpers/node.h"
#include "helpers/standard_node.h"
#include "kube/line_buffer.h"
#include "kube/watch_event.h"
#include "reporters/dump.h"
#include "reporters/enforcement/budget_wire.h"
#include "reporters/history/archive.h"
#include "reporters/history/rows.h"
#include "reporters/history/statement_view.h"
#include "reporters/state/wire.h"
#include "reporters/text/fit_view.h"
#include "reporters/text/zones_view.h"
#include "reporters/topology/summary.h"
#include "reporters/topology/wire.h"
#include "reporters/totals/meter_wire.h"
#include "support/files.h"
#include "support/gzip.h"
#include "support/tar.h"

namespace nodeledger::fuzz {
namespace {

void Require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// Empty if the input is refused in the way that callers expect.
template <typename Parse>
std::optional<std::invoke_result_t<Parse>> Accepted(const Parse& parse) {
  try {
    return parse();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content) : fd_(memfd_create("input", 0)) {
    Require(write(fd_.get(), content.data(), content.size()) == std::ssize(content), "cannot write the input");
  }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(fd_.get()); }

 private:
  UniqueFd fd_;
};

// Whatever was read, the ledger must come out, and must never offer more than there is.
void CheckLedger(Observation observation, Depth depth) {
  const Ledger ledger = BuildLedger(std::move(observation));
  for (const Zone& zone : ledger.zones) {
    for (const auto& [name, resource] : zone.resources) {
      if (!resource.available) continue;
      Require(!resource.available->IsNegative() && resource.available <= resource.allocatable &&
                  resource.allocatable <= resource.capacity,
              "available, allocatable and capacity are out of order");
    }
  }
  if (depth == Depth::kWithDump) JsonDocument::Parse(Dump(ledger, {}));
}

// Whatever a node has published, every command must answer.
void CheckAnswers(const NodeSummary& summary) {
  const std::vector<ClusterNode> nodes = {{.source = ClusterNode::Source::kState, .summary = summary}};
  FitJson("pod", FitInCluster(nodes, {}, PinnedPod(1, 1), {}, {}));
  FindStranded(nodes, ShapesRunning(nodes));
  Accepted([&summary] { return DrawZones(LedgerOf("node", summary, {}), {}); });
}

void FuzzQuantity(std::string_view input, Depth /*depth*/) {
  const Result<Quantity> amount = Quantity::Parse(input);
  if (!amount) return;
  const Result<Quantity> again = Quantity::Parse(amount->ToString());
  Require(again && *again == *amount, "the canonical form reads back as another value");
  Require(!Readable(*amount, kMemory).empty() && !Readable(*amount, kCpu).empty(), "it has no readable form");
}

void FuzzCpuList(std::string_view input, Depth /*depth*/) {
  const Result<CpuSet> cpus = CpuSet::Parse(input);
  if (!cpus) return;
  const Result<CpuSet> again = CpuSet::Parse(cpus->ToString());
  Require(again && *again == *cpus, "the list reads back as another set");
  const CpuSet other{1, 63, 64, 700};
  Require(((*cpus - other) | (*cpus & other)) == *cpus && !(*cpus - other).Intersects(other),
          "its parts do not add up");
}

void FuzzGrpc(std::string_view input, Depth depth) {
  const std::string_view message = Accepted([input] { return UnframeGrpc(input); }).value_or(input);
  Snapshot node = EmptyNode();
  if (auto pods = Accepted([message] { return DecodeListResponse(message); })) node.kubelet.pod_resources->pods = *pods;
  CheckLedger({node}, depth);
  if (auto all = Accepted([message] { return DecodeAllocatableResponse(message); })) {
    node.kubelet.pod_resources->allocatable = *all;
    CheckLedger({node}, depth);
  }
}

// The first byte gives the size of the pieces.
void FuzzWatchStream(std::string_view input, Depth depth) {
  if (input.empty()) return;
  Snapshot node = EmptyNode();
  const auto on_event = [&node](const std::string& /*type*/, JsonView object) {
    if (auto pod = Accepted([object] { return DecodePod(object); })) AddPod(node, *pod);
    if (auto own = Accepted([object] { return DecodeNode(object); })) node.node = *own;
    if (auto summary = Accepted([object] { return SummarizeTopology(DecodeTopology(object).object, {}); }))
      CheckAnswers(*summary);
    if (auto state = Accepted([object] { return DecodeNodeStateSpec(object["spec"]); })) CheckAnswers(state->summary);
    Accepted([object] { return DecodeConstraints(object["spec"]); });
    Accepted([object] { return DecodeNodeListing(object); });
    Accepted([object] { return DecodeNodeBudget(object); });
    Accepted([object] { return DecodeBudgetRenewal(object); });
    Accepted([object] { return DecodeMeter(object["spec"]["meter"]); });
    Accepted([object] { return DecodeNodeUsage(object); });
  };
  kube::LineBuffer lines;
  const std::size_t piece = static_cast<unsigned char>(input[0]) + 1;
  for (std::size_t at = 1; at < input.size(); at += piece) {
    const auto on_line = [&on_event](std::string_view line) { kube::DispatchWatchEvent(line, on_event); };
    if (!Accepted([&] { return lines.Feed(input.substr(at, piece), on_line), true; })) break;
  }
  CheckLedger({node}, depth);
}

void FuzzCgroupFiles(std::string_view input, Depth /*depth*/) {
  using namespace cgroups;
  ToDuration(ParseKeyed(input, "usage_usec"), std::chrono::microseconds(1));
  ParsePerCpu(input);
  ParseMemoryLimit(input);
  ParseNumaLine(input, "anon", 65536);
  ParsePressure(input);
  if (const auto bytes = ParsePageSize(input)) HugePagesName(*bytes);
  QosOfFolder(input);
  PodOfFolder(input);
  ContainerOfFolder(input);
  StrayOfFolder(input);
  const std::string_view quota = TakeUntil(input, ' ');
  const std::optional<Limit> limit = ParseCpuLimit(quota, ParseCounter(input));
  Require(!limit || !limit->amount() || !limit->amount()->IsNegative(), "a CPU limit is negative");
}

void FuzzKernelFiles(std::string_view input, Depth /*depth*/) {
  const auto parse = [input](const auto& parser, const auto& argument) {
    std::istringstream text{std::string(input)};
    return Accepted([&] { return parser(text, argument); });
  };
  const CpuSet cpus{0, 3};
  for (const auto& [cpu, times] : parse(ParseCpuTimes, cpus).value_or(std::map<int, CpuTimes>()))
    Require(cpus.Contains(cpu) && times.tasks >= Duration() && times.idle >= Duration(),
            "a CPU's times are impossible");
  parse(ParseRunQueueWaits, cpus);
  parse(ParseInterrupts, cpus);
  parse(ParseWatermarks, 65536U);
  parse(ParseAvailableMemory, Watermarks{4096, 8192});
}

void FuzzCheckpoints(std::string_view input, Depth depth) {
  Snapshot node = EmptyNode();
  List(node, "a", {4, 5});
  KubeletState& kubelet = node.kubelet;
  KnownEntries cpus;
  KnownEntries blocks;
  if (auto cpu = Accepted([&] { return ParseCpuCheckpoint(input, cpus); })) kubelet.cpu_checkpoint = *cpu;
  if (auto memory = Accepted([&] { return ParseMemoryCheckpoint(input, blocks); })) kubelet.memory_checkpoint = *memory;
  if (auto devices = Accepted([input] { return ParseDeviceCheckpoint(input); })) kubelet.device_checkpoint = *devices;
  if (auto config = Accepted([input] { return ParseConfigz(input); })) kubelet.config = *config;
  Accepted([input] { return ReadKubeletConfig({}, ParseKubeletCommandLine(input)); });
  Accepted([input] { return ReadKubeletConfig({}, ParseKubeletFlagFiles({std::string(input)})); });
  Accepted([input] { return ReadKubeletConfig({}, ParseKubeletArgs({std::string(input)})); });
  Accepted([input] { return ParseStatsSummary(input); });
  CheckLedger({node}, depth);
}

void FuzzManifests(std::string_view input, Depth depth) {
  const MemoryFile file(input);
  std::optional<ClusterObjects> objects = Accepted([&file] { return ReadObjectFiles({file.path()}, "node-1"); });
  if (!objects) return;
  Snapshot node = EmptyNode();
  node.node = std::move(objects->node);
  node.pods = std::move(objects->pods);
  const Observation observation{node, {.quotas = std::move(objects->quotas), .dra = dra::Inputs{*objects->dra}}};
  CheckLedger(observation, depth);
  if (objects->dra->slices.empty()) return;
  const std::vector<ClusterNode> nodes = {NodeOfHost(BuildLedger(observation))};
  const dra::Cluster devices{dra::Catalog(*objects->dra)};
  for (const auto& pod : *node.pods) FitJson("pod", FitInCluster(nodes, {}, *pod, {}, {}, devices));
  CheckAnswers(nodes.front().summary);
}

// A mutated header would hardly ever get past its checksum.
std::string WithChecksums(std::string archive) {
  constexpr std::size_t kBlock = 512;
  constexpr std::size_t kChecksum = 148;
  constexpr std::size_t kMagic = 257;
  for (std::size_t at = 0; at + kBlock <= archive.size(); at += kBlock) {
    if (archive.compare(at + kMagic, 5, "ustar") != 0) continue;
    archive.replace(at + kChecksum, 8, 8, ' ');
    const std::string_view header = std::string_view(archive).substr(at, kBlock);
    const unsigned sum =
        std::accumulate(header.begin(), header.end(), 0U, [](unsigned so_far, unsigned char c) { return so_far + c; });
    archive.replace(at + kChecksum, 7, fmt::format("{:06o}", sum) + '\0');
  }
  return archive;
}

// An archive, or the manifest of one that has a single pod.
void FuzzCaptures(std::string_view input, Depth depth) {
  const std::optional<JsonDocument> manifest = Accepted([input] { return JsonDocument::Parse(input); });
  if (!manifest) {
    const MemoryFile file(WithChecksums(std::string(input)));
    Accepted([&file] { return UnpackedArchive(file.path()).folder(); });
    return;
  }
  Snapshot node = EmptyNode();
  AddPod(node, RunningPod("a"));
  const CgroupSample sample{
      .path = "poda", .cpu_time = 5s, .cpu_time_by_cpu = {2s, 3s}, .periods = 9, .throttled_periods = 3};
  const auto pass = std::make_shared<CgroupPass>(CgroupPass{.pods = {{"a", {.total = sample}}}});
  Observation observation{node, {.usage = UsageWindow{.later = pass}}};
  if (Accepted([&] { return NodeOfManifest(manifest->root()), ApplyManifest(manifest->root(), observation), true; }))
    CheckLedger(observation, depth);
}

// The text of one page. Whatever can be read must be written again, and give a statement.
void FuzzHistory(std::string_view input, Depth /*depth*/) {
  const history::Pages given{{}, {Gzip(input)}};
  const auto merged = Accepted([&given] { return WithRows(given, RowsOf(given)); });
  if (!merged) return;
  const history::Sums sums = history::Archive().AddUp(merged->heading.period.Days(), {{&*merged}});
  StatementCsv(MakeStatement(sums, history::Statement::By::kNamespace));
}

}  // namespace

const std::map<std::string, Target>& Targets() {
  static const std::map<std::string, Target> kTargets = {
      {"quantity", FuzzQuantity},        {"cpu-list", FuzzCpuList},         {"grpc", FuzzGrpc},
      {"watch-stream", FuzzWatchStream}, {"cgroup-files", FuzzCgroupFiles}, {"checkpoints", FuzzCheckpoints},
      {"manifests", FuzzManifests},      {"captures", FuzzCaptures},        {"kernel-files", FuzzKernelFiles},
      {"history", FuzzHistory}};
  return kTargets;
}

}  // namespace nodeledger::fuzz
