#include <fmt/format.h>
#include <unistd.h>

#include "agent/commands/cluster_nodes.h"
#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "collectors/capture/cluster_capture.h"
#include "collectors/capture/host_files.h"
#include "collectors/capture/manifest.h"
#include "collectors/capture/redaction.h"
#include "support/output_file.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr int kMostAttempts = 5;

struct Capture {
  Observation observation;
  ArchiveFiles files;
  std::size_t objects = 0;
};

Capture TakeCapture(Observer& observer) {
  std::vector<std::pair<const KindSpec*, JsonOutput>> objects;
  const ObjectTap tap{
      [&objects](const KindSpec& kind, JsonView object) { objects.emplace_back(&kind, RedactObject(kind, object)); },
      [&objects](const KindSpec& kind) {
        std::erase_if(objects, [&kind](const auto& kept) { return kept.first == &kind; });
      }};
  Observation observation = observer.Observe({.admission_defaults = true, .tap = tap});
  JsonOutput items = JsonOutput::Array();
  for (auto& [kind, object] : objects) items.Append(std::move(object));
  const JsonOutput list = JsonOutput::Object().Set("kind", "List").Set("items", std::move(items));
  ArchiveFiles files = {{kManifestFile, EncodeManifest(observation)}, {"objects.json", list.Compact() + '\n'}};
  CaptureHost(observer.options().kubelet, observation, files);
  return {std::move(observation), std::move(files), objects.size()};
}

// The pods, the kubelet's replies and its checkpoints are read one after another. If the checkpoints changed meanwhile,
// for example because the kubelet admitted a pod, the parts may disagree, so try again.
Capture TakeConsistentCapture(Observer& observer) {
  for (int attempt = 1;; ++attempt) {
    const CheckpointVersions before = VersionsOfCheckpoints(observer.options().kubelet);
    Capture capture = TakeCapture(observer);
    if (VersionsOfCheckpoints(observer.options().kubelet) == before) return capture;
    if (attempt < kMostAttempts) continue;
    Warn("the kubelet kept changing its allocations, so the capture may show one halfway; --sample=0s is quicker");
    return capture;
  }
}

// Both return the number of objects that they wrote.
std::size_t WriteNodeCapture(Observer& observer) {
  Capture capture = TakeConsistentCapture(observer);
  WriteArchive(observer.options().argument, capture.files);
  for (const SourceStatus& source : observer.BuildLedger(std::move(capture.observation)).sources) {
    if (!source.status) Warn(fmt::format("the capture lacks {}: {}", source.name, source.status.error()));
  }
  return capture.objects;
}

std::size_t WriteClusterCapture(Observer& observer) {
  const NodeSelection& selection = observer.options().nodes;
  ClusterCapture::Scope scope{observer.ChosenNamespace()};
  if (selection.IsNarrowed()) {
    const ClusterNodes cluster = ReadClusterNodes(observer.objects(), selection);
    RequireNodes(cluster, selection);
    scope.nodes.emplace();
    for (const ClusterNode& node : cluster.nodes) scope.nodes->insert(node.name());
  }
  const ClusterCapture capture = CaptureCluster(observer.objects(), scope);
  if (capture.objects == 0 && !capture.gaps.empty())
    throw std::runtime_error(capture.gaps.begin()->second.failure.message);
  WriteArchive(observer.options().argument, capture.files);
  for (const auto& [kind, gap] : capture.gaps) {
    const std::string where = gap.readable_namespace.empty() ? "" : " outside the namespace " + gap.readable_namespace;
    Warn(fmt::format("the capture lacks every {}{}: {}", kind, where, gap.failure.message));
  }
  return capture.objects;
}

}  // namespace

ExitCode RunCapture(const Options& options) {
  const bool is_piped = IsStandardOutput(options.argument);
  if (is_piped && isatty(STDOUT_FILENO) == 1)
    throw std::runtime_error("standard output is a terminal; redirect it to a file, and give kubectl exec no -t");
  Observer observer(options);
  observer.RequireSubject();
  const std::size_t objects = observer.is_on_node() ? WriteNodeCapture(observer) : WriteClusterCapture(observer);
  if (!is_piped)
    Print(Printable(fmt::format("wrote {}, with {} objects; replay it with --from", options.argument, objects)) + '\n');
  return kExitSuccess;
}

}  // namespace nodeledger
