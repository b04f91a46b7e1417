#include "kinds/fields.h"

#include <array>

#include "support/text.h"

namespace nodeledger {
namespace {

ResourceList Read(JsonView map, Quantity step, bool null_is_zero) {
  ResourceList amounts;
  for (const auto& [name, value] : map.Members()) {
    if (!value && !null_is_zero) continue;
    try {
      amounts[name] = ReadAmount(value).RoundedUpTo(step);
    } catch (const QuantityOverflow&) {
      value.Fail('"' + value.Text() + "\" is out of range");
    }
  }
  return amounts;
}

}  // namespace

void RequireText(JsonView field) {
  if (field && !field.IsString()) field.Fail("is read as " + field.Text() + " and not as text; put it in quotes");
}

PodName ReadName(JsonView object) {
  const JsonView metadata = object.Require("metadata");
  for (const char* key : {"name", "namespace"}) RequireText(metadata[key]);
  const std::string ns = metadata["namespace"].Text();
  const bool is_generated = !metadata["name"] && metadata["generateName"];
  return {ns.empty() ? "default" : ns, metadata.Require(is_generated ? "generateName" : "name").Text()};
}

std::optional<std::string> ControllerOf(JsonView object, const PodName& name) {
  for (const JsonView owner : object["metadata"]["ownerReferences"].Items()) {
    if (owner["controller"].Boolean()) return SubjectOf(owner["kind"].Text(), name.ns, owner["name"].Text());
  }
  return std::nullopt;
}

OptIn ReadOptIn(JsonView object) {
  const std::string list = object["metadata"]["annotations"][kOptInKey].Text();
  OptIn opt_in{.is_label = static_cast<bool>(object["metadata"]["labels"][kOptInKey])};
  for (const std::string_view part : Split(list, ',')) {
    const std::string_view word = Trim(part);
    if (word == "cpu") {
      opt_in.cpu = true;
    } else if (word == "inherited") {
      opt_in.inherited = true;
    } else if (!word.empty()) {
      opt_in.has_unknown_word = true;
    }
  }
  return opt_in;
}

std::int64_t ReadBetween(JsonView field, std::int64_t least, std::int64_t most) {
  const std::int64_t number = field.Integer();
  if (number < least || number > most)
    field.Fail("must be from " + std::to_string(least) + " to " + std::to_string(most));
  return number;
}

Binding::Traits ReadTraits(JsonView object) {
  Binding::Traits traits{.priority_class = object["priorityClass"].Text(),
                         .is_best_effort = object["bestEffort"].Boolean(),
                         .has_deadline = object["terminating"].Boolean(),
                         .has_cross_namespace_affinity = object["crossNamespaceAffinity"].Boolean()};
  for (const auto& [key, value] : object["labels"].Members()) traits.labels.emplace(key, value.Text());
  return traits;
}

std::string ReadNamespaceName(const std::string& name, JsonView where) {
  constexpr std::size_t kLongest = 63;
  if (name.empty() || name.size() > kLongest ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    where.Fail("is not a namespace's name");
  return name;
}

LabelRequirement ReadLabelRequirement(JsonView item) {
  constexpr std::array<std::string_view, 6> kOperators = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  const auto op = ReadChoice<LabelRequirement::Operator>(item.Require("operator"), kOperators);
  return {item.Require("key").Text(), op, item["values"].Texts()};
}

NamespaceSelector ReadNamespaceSelector(JsonView selector) {
  LabelSelector labels;
  for (const auto& [key, value] : selector["matchLabels"].Members())
    labels.push_back({.key = key, .values = {value.Text()}});
  for (const JsonView item : selector["matchExpressions"].Items()) labels.push_back(ReadLabelRequirement(item));
  for (LabelRequirement& each : labels) each.is_about_name = each.key == kNamespaceNameLabel;
  return {std::move(labels)};
}

std::vector<Taint> ReadTaints(JsonView list) {
  std::vector<Taint> taints;
  for (const JsonView taint : list.Items())
    taints.push_back({taint["key"].Text(), taint["value"].Text(), taint["effect"].Text()});
  return taints;
}

std::vector<Toleration> ReadTolerations(JsonView list) {
  std::vector<Toleration> tolerations;
  for (const JsonView item : list.Items()) {
    const std::string op = item["operator"].Text();
    if (!op.empty() && op != "Equal" && op != "Exists") item["operator"].Fail("only Equal and Exists are supported");
    tolerations.push_back({item["key"].Text(), op == "Exists" ? std::nullopt : std::optional(item["value"].Text()),
                           item["effect"].Text()});
  }
  return tolerations;
}

Quantity ReadAmount(JsonView value) {
  const Result<Quantity> parsed = Quantity::Parse(value.Text("0"));
  if (!parsed) value.Fail(parsed.error());
  if (parsed->IsNegative()) value.Fail('"' + value.Text() + "\" is negative");
  return *parsed;
}

ResourceList ReadAmounts(JsonView map) { return Read(map, Quantity::Nanos(1), false); }

ResourceList ReadCoreAmounts(JsonView map) { return Read(map, Quantity::Millis(1), true); }

}  // namespace nodeledger
