#include "quotas/elastic/objects.h"

#include <algorithm>

#include "kinds/fields.h"

namespace nodeledger {

ElasticQuota DecodeElasticQuota(JsonView object) {
  PodName name = ReadName(object);
  ElasticQuota quota{.ns = std::move(name.ns),
                     .name = std::move(name.name),
                     .min = ReadAmounts(object["spec"]["min"]),
                     .max = ReadAmounts(object["spec"]["max"]),
                     .uid = object["metadata"]["uid"].Text(),
                     .opt_in = ReadOptIn(object)};
  if (const JsonView used = object["status"]["used"]) quota.published_used = ReadAmounts(used);
  return quota;
}

KoordinatorQuota DecodeKoordinatorQuota(JsonView object, std::vector<std::string>& problems) {
  const std::string prefix = "quota.scheduling.koordinator.sh/";
  const auto label = [&](const char* name) { return object["metadata"]["labels"][prefix + name].Text(); };
  const auto annotation = [&](const char* name, const auto& read) -> std::optional<decltype(read(object))> {
    const std::string text = object["metadata"]["annotations"][prefix + name].Text();
    if (text.empty()) return std::nullopt;
    try {
      const JsonDocument value = JsonDocument::Parse(text);
      return read(value.root());
    } catch (const std::runtime_error& error) {
      problems.push_back("annotation " + prefix + name + " is ignored, being " + text + ": " + error.what());
      return std::nullopt;
    }
  };

  KoordinatorQuota quota{DecodeElasticQuota(object)};
  if (label("parent") != kKoordinatorRoot) quota.parent = label("parent");
  quota.is_parent = label("is-parent") == "true";
  quota.lends = label("allow-lent-resource") != "false";
  quota.skips_min_check = label("allow-force-update") == "true";
  quota.tree = label("tree-id");
  quota.tree_ignores_default = label("ignore-default-tree") == "true";
  if (label("is-root") == "true") quota.tree_total = annotation("total-resource", ReadAmounts);
  quota.namespaces =
      annotation("namespaces", [](JsonView list) { return list.Texts(); }).value_or(std::vector<std::string>());
  quota.published_runtime = annotation("runtime", ReadAmounts).value_or(ResourceList());
  const ResourceList weight = annotation("shared-weight", ReadAmounts).value_or(ResourceList());
  if (std::ranges::any_of(weight, [](const auto& entry) { return !entry.amount.IsZero(); })) quota.weight = weight;
  return quota;
}

}  // namespace nodeledger
