#include <fmt/format.h>

#include "agent/commands/commands.h"
#include "agent/commands/observer.h"
#include "agent/commands/output.h"
#include "collectors/capture/host_files.h"
#include "collectors/capture/manifest.h"
#include "collectors/capture/redaction.h"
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

}  // namespace

ExitCode RunCapture(const Options& options) {
  Observer observer(options);
  Capture capture = TakeConsistentCapture(observer);
  WriteArchive(options.argument, capture.files);

  for (const SourceStatus& source : observer.BuildLedger(std::move(capture.observation)).sources) {
    if (!source.status) Warn(fmt::format("the capture lacks {}: {}", source.name, source.status.error()));
  }
  Print(Printable(fmt::format("wrote {}, with {} objects; replay it with --from", options.argument, capture.objects)) +
        '\n');
  return kExitSuccess;
}

}  // namespace nodeledger
