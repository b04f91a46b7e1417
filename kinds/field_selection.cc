#include "kinds/field_selection.h"

#include <algorithm>

#include "support/text.h"

namespace nodeledger {

bool MatchesName(std::string_view pattern, std::string_view name) {
  return RemoveSuffix(pattern, "*") ? name.starts_with(pattern) : name == pattern;
}

FieldSelection& FieldSelection::Add(std::string_view text) {
  Parse(text);
  return *this;
}

// Reads up to the closing brace, or to the end.
void FieldSelection::Parse(std::string_view& text) {
  for (text = Trim(text); !text.empty() && !RemovePrefix(text, "}"); text = Trim(text)) {
    const std::string_view name = text.substr(0, text.find_first_of("{} \n"));
    text.remove_prefix(name.size());
    const auto known = std::ranges::find(fields_, name, &FieldSelection::name_);
    FieldSelection& field = known == fields_.end() ? fields_.emplace_back() : *known;
    field.name_ = name;
    if (RemovePrefix(text, "{")) {
      field.Parse(text);
    } else {
      field.is_whole_ = true;
    }
  }
}

JsonOutput FieldSelection::Apply(JsonView value) const {
  if (is_whole_ || !value) return JsonOutput::CopyOf(value);
  if (value.IsArray()) return ArrayOf(value.Items(), [this](JsonView item) { return Apply(item); });
  if (!value.IsObject()) return "redacted";
  JsonOutput kept = JsonOutput::Object();
  for (const auto& member : value.Members()) {
    const auto field = std::ranges::find_if(
        fields_, [&member](const FieldSelection& each) { return MatchesName(each.name_, member.first); });
    if (field != fields_.end()) kept.Add(member.first, field->Apply(member.second));
  }
  return kept;
}

}  // namespace nodeledger
