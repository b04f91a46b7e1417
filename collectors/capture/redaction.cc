#include "collectors/capture/redaction.h"

#include <fmt/format.h>

#include <map>

#include "collectors/objects/core_kinds.h"
#include "collectors/objects/published_kinds.h"
#include "kinds/field_selection.h"
#include "quotas/resource_quota/system.h"
#include "quotas/systems.h"

namespace nodeledger {
namespace {

constexpr std::string_view kCapturedOfEveryKind =
    "metadata{name generateName namespace uid resourceVersion deletionTimestamp deletionGracePeriodSeconds "
    "labels{nodeledger.io/*} annotations{nodeledger.io/*}}";

std::string SelectingMarks(std::string_view QuotaSystemSpec::*labels, std::string_view QuotaSystemSpec::*annotations) {
  return fmt::format("metadata{{labels{{{}}} annotations{{{}}}}}", fmt::join(KeysOfQuotas(labels), " "),
                     fmt::join(KeysOfQuotas(annotations), " "));
}

std::map<const KindSpec*, FieldSelection> SelectionsByKind() {
  using Spec = QuotaSystemSpec;
  static const std::string kOfPods = SelectingMarks(&Spec::pod_labels, &Spec::pod_annotations);
  static const std::string kOfNamespaces = SelectingMarks(&Spec::namespace_labels, &Spec::namespace_annotations);
  static const std::string kOfQuotas = SelectingMarks(&Spec::resource_quota_marks, &Spec::resource_quota_marks);
  std::map<const KindSpec*, FieldSelection> selections;
  for (const KindSpec* kind : KindsInClusterCaptures()) selections[kind].Add(kCapturedOfEveryKind).Add(kind->captured);
  selections[&kPods].Add(kOfPods);
  selections[&kNamespaces].Add(kOfNamespaces);
  selections[&resource_quota::kKinds.front()].Add(kOfQuotas);
  return selections;
}

}  // namespace

JsonOutput RedactObject(const KindSpec& kind, JsonView object) {
  static const std::map<const KindSpec*, FieldSelection> kSelections = SelectionsByKind();
  // Set apiVersion and kind, because the items of a list omit them. A quota's fields can depend on its version.
  const std::string version =
      kind.quota_name == nullptr ? kind.ApiVersion() : object["apiVersion"].Text(kind.ApiVersion());
  return kSelections.at(&kind).Apply(object).Set("apiVersion", version).Set("kind", kind.kind);
}

std::string RedactDeviceCheckpoint(JsonView checkpoint) {
  return FieldSelection()
      .Add("Data{PodDeviceEntries{PodUID ContainerName ResourceName DeviceIDs}}")
      .Apply(checkpoint)
      .Compact();
}

}  // namespace nodeledger
