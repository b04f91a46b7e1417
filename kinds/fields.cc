#include "kinds/fields.h"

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

PodName ReadName(JsonView object) {
  const JsonView metadata = object.Require("metadata");
  const std::string ns = metadata["namespace"].Text();
  const bool is_generated = !metadata["name"] && metadata["generateName"];
  return {ns.empty() ? "default" : ns, metadata.Require(is_generated ? "generateName" : "name").Text()};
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

Quantity ReadAmount(JsonView value) {
  const Result<Quantity> parsed = Quantity::Parse(value.Text("0"));
  if (!parsed) value.Fail(parsed.error());
  if (parsed->IsNegative()) value.Fail('"' + value.Text() + "\" is negative");
  return *parsed;
}

ResourceList ReadAmounts(JsonView map) { return Read(map, Quantity::Nanos(1), false); }

ResourceList ReadCoreAmounts(JsonView map) { return Read(map, Quantity::Millis(1), true); }

}  // namespace nodeledger
