#include <fmt/format.h>

#include "agent/commands/commands.h"
#include "agent/commands/observer.h"
#include "agent/commands/output.h"
#include "collectors/capture/host_files.h"
#include "collectors/capture/manifest.h"
#include "collectors/capture/redaction.h"
#include "support/text.h"

namespace nodeledger {

ExitCode RunCapture(const Options& options) {
  Observer observer(options);
  std::vector<std::string> objects;
  const auto tap = [&objects](const ObjectType& type, JsonView object) {
    objects.push_back(RedactObject(type, object));
  };
  Snapshot snapshot = observer.Take({.admission_defaults = true, .tap = tap});

  ArchiveFiles files = {
      {kManifestFile, EncodeManifest(snapshot)},
      {"objects.json", fmt::format("{{\"kind\":\"List\",\"items\":[\n{}\n]}}\n", fmt::join(objects, ",\n"))}};
  CaptureHost(observer.options().kubelet, snapshot, files);
  WriteArchive(options.argument, files);

  for (const SourceStatus& source : observer.Reckon(std::move(snapshot)).sources) {
    if (!source.error.empty()) Warn(source.name + " is missing from it: " + source.error);
  }
  Print(Printable(fmt::format("wrote {}, with {} objects; replay it with --from", options.argument, objects.size())) +
        '\n');
  return kExitSuccess;
}

}  // namespace nodeledger
