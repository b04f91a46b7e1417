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
  Snapshot snapshot;
  ArchiveFiles files;
  std::size_t objects = 0;
};

Capture TakeCapture(Observer& observer) {
  std::vector<std::string> objects;
  const auto tap = [&objects](const ObjectType& type, JsonView object) {
    objects.push_back(RedactObject(type, object));
  };
  Snapshot snapshot = observer.Take({.admission_defaults = true, .tap = tap});

  ArchiveFiles files = {
      {kManifestFile, EncodeManifest(snapshot)},
      {"objects.json", fmt::format("{{\"kind\":\"List\",\"items\":[\n{}\n]}}\n", fmt::join(objects, ",\n"))}};
  CaptureHost(observer.options().kubelet, snapshot, files);
  return {std::move(snapshot), std::move(files), objects.size()};
}

// The pods, the kubelet's replies and its checkpoints are read one after another, so an admission must not come
// between.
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

  for (const SourceStatus& source : observer.Reckon(std::move(capture.snapshot)).sources) {
    if (!source.error.empty()) Warn(source.name + " is missing from it: " + source.error);
  }
  Print(Printable(fmt::format("wrote {}, with {} objects; replay it with --from", options.argument, capture.objects)) +
        '\n');
  return kExitSuccess;
}

}  // namespace nodeledger
