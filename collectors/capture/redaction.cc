#include "collectors/capture/redaction.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace nodeledger {
namespace {

// What to keep of a mapping, or of each mapping in a list. A name that ends in * stands for all that start with it.
struct Keep {
  Keep(const char* field, std::vector<Keep> inner = {}) : name(field), fields(std::move(inner)) {}

  std::string_view name;
  std::vector<Keep> fields;  // empty keeps it whole

  [[nodiscard]] bool Matches(std::string_view key) const {
    std::string_view prefix = name;
    return RemoveSuffix(prefix, "*") ? key.starts_with(prefix) : key == name;
  }
};
using Fields = std::vector<Keep>;

std::string Project(JsonView value, const Fields& fields) {
  if (fields.empty() || !value) return value.Serialize();
  std::vector<std::string> parts;
  if (value.IsArray()) {
    for (const JsonView item : value.Items()) parts.push_back(Project(item, fields));
    return fmt::format("[{}]", fmt::join(parts, ","));
  }
  if (!value.IsObject()) return "\"redacted\"";
  for (const auto& member : value.Members()) {
    const auto keep =
        std::ranges::find_if(fields, [&member](const Keep& field) { return field.Matches(member.first); });
    if (keep != fields.end()) parts.push_back(QuoteJson(member.first) + ':' + Project(member.second, keep->fields));
  }
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

Fields ObjectFields() {
  const Fields presence = {"(nothing)"};
  const Fields term = {"namespaces", {"namespaceSelector", presence}};
  const Fields affinity = {{"requiredDuringSchedulingIgnoredDuringExecution", term},
                           {"preferredDuringSchedulingIgnoredDuringExecution", {Keep("podAffinityTerm", term)}}};
  const Fields container = {"name", "restartPolicy", "resources"};
  const Fields status = {"name", "containerID", "resources", "allocatedResources", {"state", {Keep("*", presence)}}};
  const Fields marks = {"quota.scheduling.koordinator.sh/*",
                        "nodeledger.io/*",
                        "tenant.cozystack.io/*",
                        "apps.cozystack.io/application.kind",
                        "app.kubernetes.io/name",
                        "app.kubernetes.io/managed-by",
                        "kubernetes.io/config.hash",
                        "kubernetes.io/config.mirror"};
  return {{"metadata",
           {"name",
            "generateName",
            "namespace",
            "uid",
            "resourceVersion",
            "deletionTimestamp",
            "deletionGracePeriodSeconds",
            {"labels", marks},
            {"annotations", marks}}},
          {"spec",
           {"nodeName",
            "runtimeClassName",
            "priorityClassName",
            "activeDeadlineSeconds",
            "overhead",
            "resources",
            {"resourceClaims", presence},
            {"containers", container},
            {"initContainers", container},
            {"affinity", {Keep("podAffinity", affinity), Keep("podAntiAffinity", affinity)}},
            "hard",
            "scopes",
            "scopeSelector",
            "min",
            "max",
            "limits",
            "resourceQuotas",
            {"values", {Keep("resourceQuotas")}},
            {"source", {Keep("devicePlugin", {Keep("resourceName")})}}}},
          {"status",
           {"phase",
            "reason",
            "qosClass",
            "used",
            "allocatable",
            {"conditions", {Keep("type"), Keep("reason")}},
            {"containerStatuses", status},
            {"initContainerStatuses", status},
            {"ephemeralContainerStatuses", status}}},
          "overhead"};
}

}  // namespace

std::string RedactObject(const ObjectType& type, JsonView object) {
  static const Fields kFields = ObjectFields();
  // Only the group of a version is ever read.
  const std::string typed =
      fmt::format(R"({{"apiVersion":{},"kind":{}}})", QuoteJson(type.group.empty() ? "v1" : type.group + "/v1"),
                  QuoteJson(type.kind));
  const std::string kept = Project(object, kFields);
  return kept == "{}" ? typed : typed.substr(0, typed.size() - 1) + ',' + kept.substr(1);
}

std::string RedactDeviceCheckpoint(JsonView checkpoint) {
  return Project(checkpoint,
                 {Keep("Data", {Keep("PodDeviceEntries", {"PodUID", "ContainerName", "ResourceName", "DeviceIDs"})})});
}

}  // namespace nodeledger
