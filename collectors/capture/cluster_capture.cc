#include "collectors/capture/cluster_capture.h"

#include "accounting/kubelet/admission/verdict.h"
#include "collectors/capture/redaction.h"
#include "collectors/objects/core_kinds.h"
#include "collectors/objects/published_kinds.h"
#include "kinds/field_selection.h"
#include "support/files.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr int kClusterCaptureVersion = 1;

struct CapturedKind {
  std::string items;  // as JSON, with commas between them
  std::size_t count = 0;
};

Result<CapturedKind> CaptureKind(ObjectSource& source, const KindSpec& kind, const std::string& ns,
                                 const std::optional<std::set<std::string>>& nodes) {
  const bool is_of_node =
      &kind == &kNodes || &kind == &kNodeStates || &kind == &kNodeResourceTopologies || &kind == &kNodeUsages;
  CapturedKind captured;
  const auto add = [&](JsonView object) {
    if (is_of_node && nodes && !nodes->contains(object["metadata"]["name"].Text())) return;
    JsonOutput kept = RedactObject(kind, object);
    // Any label of a Node can decide where a pod may run.
    if (&kind == &kNodes) kept.Merge(FieldSelection().Add("metadata{labels}").Apply(object));
    captured.items.append(captured.count++ == 0 ? "\n" : ",\n").append(kept.Compact());
  };
  const ObjectQuery query =
      &kind == &kEvents ? ObjectQuery{&kind, ns, "reason", kAdmissionExplained} : ObjectQuery{&kind, ns};
  const Status status = source.List(query, {[&captured] { captured = {}; }, add});
  return status ? Result(std::move(captured)) : status.failure();
}

}  // namespace

ClusterCapture CaptureCluster(ObjectSource& source, const ClusterCapture::Scope& scope) {
  ClusterCapture capture;
  const std::string& ns = scope.context_namespace;
  for (const KindSpec* kind : KindsInClusterCaptures()) {
    const bool is_namespaced = kind->scope == KindSpec::Scope::kNamespaced;
    Result<CapturedKind> captured = CaptureKind(source, *kind, "", scope.nodes);
    if (!captured) {
      FileObjects::Gap gap{captured.failure()};
      if (is_namespaced && captured.status().Is(Failure::Kind::kForbidden))
        captured = CaptureKind(source, *kind, ns, {});
      if (captured) gap.readable_namespace = ns;
      capture.gaps[kind->QualifiedKind()] = std::move(gap);
    }
    if (!captured || captured->count == 0) continue;
    capture.objects += captured->count;
    capture.files[JoinPath(kClusterObjectsFolder, FileObjects::FileOf(*kind))] =
        R"({"kind":"List","items":[)" + captured->items + "\n]}\n";
  }
  const auto gap_json = [](const FileObjects::Gap& gap) {
    return JsonOutput::Object()
        .Set("error", gap.failure.message)
        .Set("forbidden", gap.failure.kind == Failure::Kind::kForbidden)
        .Set("readableNamespace", gap.readable_namespace);
  };
  capture.files[kClusterManifestFile] = JsonOutput::Object()
                                            .Set("version", kClusterCaptureVersion)
                                            .Set("time", FormatTime(source.Now()))
                                            .Set("namespace", ns)
                                            .Set("gaps", ObjectOf(capture.gaps, gap_json))
                                            .Indented() +
                                        '\n';
  return capture;
}

OpenedClusterCapture OpenClusterCapture(const std::string& folder) {
  const JsonDocument document = JsonDocument::Parse(ReadFile(JoinPath(folder, kClusterManifestFile)));
  const JsonView manifest = document.root();
  const JsonView version = manifest.Require("version");
  if (version.Integer() > kClusterCaptureVersion) version.Fail(version.Text() + " is from a later nodeledger");
  FileObjects::Settings objects{.captured_folder = JoinPath(folder, kClusterObjectsFolder),
                                .time = ParseTime(manifest["time"].Text())};
  if (!objects.time) manifest.Require("time").Fail("is not a time like 2026-01-02T03:04:05Z");
  for (const auto& [kind, gap] : manifest["gaps"].Members()) {
    const auto why = gap["forbidden"].Boolean() ? Failure::Kind::kForbidden : Failure::Kind::kUnavailable;
    objects.gaps[kind] = {{gap["error"].Text(), why}, gap["readableNamespace"].Text()};
  }
  return {std::move(objects), manifest["namespace"].Text()};
}

}  // namespace nodeledger
