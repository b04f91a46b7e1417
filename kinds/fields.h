#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "accounting/pods/pod.h"
#include "accounting/quota/binding.h"
#include "accounting/quota/namespaces.h"
#include "support/json.h"

// Readers for fields that many kinds share. Each throws FieldError.

namespace nodeledger {

// A missing namespace is read as "default", as kubectl does.
PodName ReadName(JsonView object);

// The subject, as in a finding, of the object that controls the object `name`. Empty if none does.
std::optional<std::string> ControllerOf(JsonView object, const PodName& name);

// Reads the opt-in annotation. An unknown word is no error, and only sets `has_unknown_word`.
OptIn ReadOptIn(JsonView object);

std::int64_t ReadBetween(JsonView field, std::int64_t least, std::int64_t most);

// `names` is in the order of the enum.
template <typename Enum, std::size_t kCount>
Enum ReadChoice(JsonView field, const std::array<std::string_view, kCount>& names) {
  const auto* name = std::ranges::find(names, field.Text());
  if (name == names.end()) field.Fail("unknown value \"" + field.Text() + '"');
  return static_cast<Enum>(name - names.begin());
}

// Refuses a number or a boolean, which YAML makes of some unquoted texts. An absent field passes.
void RequireText(JsonView field);

// Reads the form that a NodeUsage has.
Binding::Traits ReadTraits(JsonView object);

// Returns `name` if a namespace can have it, and otherwise fails at `where`.
std::string ReadNamespaceName(const std::string& name, JsonView where);

// One item of matchExpressions.
LabelRequirement ReadLabelRequirement(JsonView item);
// Reads matchLabels and matchExpressions, as they apply to Namespaces.
NamespaceSelector ReadNamespaceSelector(JsonView selector);
std::vector<Taint> ReadTaints(JsonView list);
std::vector<Toleration> ReadTolerations(JsonView list);

// Reads a quantity, and refuses a negative one.
Quantity ReadAmount(JsonView value);

// Reads amounts without rounding, as a custom resource stores them. Refuses negative amounts and drops nulls.
ResourceList ReadAmounts(JsonView map);

// Reads amounts as the API server stores them in built-in kinds: rounded up to thousandths, with null as zero.
ResourceList ReadCoreAmounts(JsonView map);

}  // namespace nodeledger
