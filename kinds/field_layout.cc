#include "kinds/field_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "accounting/values/resource_list.h"
#include "kinds/fields.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr std::size_t kMostNamed = 5;

bool IsAmountName(std::string_view name) {
  return name == kCpu || name == kEphemeralStorage || name == kPodSlots || IsAnyMemory(name) ||
         name.starts_with("requests.") || name.starts_with("limits.") || name.find('/') != std::string_view::npos;
}

bool HoldsAmounts(JsonView value) {
  if (value.IsArray()) return std::ranges::any_of(value.Items(), HoldsAmounts);
  return value.IsObject() && std::ranges::any_of(value.Members(), [](const auto& member) {
           return member.first == kCpu || IsAnyMemory(member.first) || member.first == "limits" ||
                  member.first == "requests" || HoldsAmounts(member.second);
         });
}

}  // namespace

// Reads up to the closing brace, or to the end.
void FieldLayout::Parse(std::string_view& text) {
  for (text = Trim(text); !text.empty() && !RemovePrefix(text, "}"); text = Trim(text)) {
    FieldLayout field;
    field.is_read_ = !RemovePrefix(text, "-");
    field.name_ = text.substr(0, text.find_first_of("{} \n!#$"));
    text.remove_prefix(field.name_.size());
    for (const std::string_view mark : {"!", "#", "$"}) {
      if (RemovePrefix(text, mark)) field.mark_ = mark.front();
    }
    if (RemovePrefix(text, "{")) field.Parse(text);
    fields_.push_back(std::move(field));
  }
}

std::vector<std::string> FieldLayout::Check(JsonView object) const {
  // A slip in a namespace would part a quota from its pods.
  if (const JsonView ns = object["metadata"]["namespace"]; !ns.Text().empty()) ReadNamespaceName(ns.Text(), ns);
  Trail trail;
  std::vector<std::string> harmless;
  CheckValue(object, trail, harmless);
  return harmless;
}

void FieldLayout::CheckValue(JsonView value, Trail& trail, std::vector<std::string>& harmless) const {
  if (mark_ == '$') {
    for (const auto& [key, text] : value.Members()) RequireText(text);
  }
  if (fields_.empty()) return;
  if (value.IsArray()) {
    for (const JsonView item : value.Items()) CheckValue(item, trail, harmless);
    return;
  }
  trail.push_back(this);
  for (const auto& [name, member] : value.Members()) {
    if (const auto field = std::ranges::find(fields_, name, &FieldLayout::name_); field != fields_.end()) {
      field->CheckValue(member, trail, harmless);
    } else if (const std::string intent = member ? IntentOf(name, member, trail) : ""; !intent.empty()) {
      member.Fail("unknown field; " + intent + OtherUnknownFields(value, name));
    } else if (member && harmless.size() < kMostNamed) {
      harmless.push_back(member.Path());
    }
  }
  trail.pop_back();
}

// A wrong indentation moves several fields at once.
std::string FieldLayout::OtherUnknownFields(JsonView mapping, const std::string& reported) const {
  std::vector<std::string> names;
  for (const auto& [name, member] : mapping.Members()) {
    if (name != reported && names.size() < kMostNamed && std::ranges::count(fields_, name, &FieldLayout::name_) == 0)
      names.push_back(name);
  }
  return names.empty() ? "" : fmt::format(" (also unknown there: {})", fmt::join(names, ", "));
}

std::string FieldLayout::IntentOf(const std::string& name, JsonView value, const Trail& trail) const {
  const auto is_near = [&name](const FieldLayout& field) { return IsNearMiss(name, field.name_); };
  if (const auto near = std::ranges::find_if(fields_, is_near); near != fields_.end())
    return near->is_read_ ? "did you mean " + std::string(near->name_) + '?' : "";
  for (std::size_t depth = trail.size(); depth > 0; --depth) {
    const std::string home = trail[depth - 1]->FindHome(name);
    if (home.empty()) continue;
    std::string path;
    for (std::size_t i = 1; i < depth; ++i) path.append(trail[i]->name_).append(".");
    return "did you mean " + path.append(home) + '?';
  }
  if (mark_ != '!') return HoldsAmounts(value) ? "the amounts in it would be ignored" : "";
  std::string known;
  for (const FieldLayout& field : fields_) known.append(known.empty() ? "" : ", ").append(field.name_);
  return "the fields here are " + known;
}

std::string FieldLayout::FindHome(const std::string& name) const {
  for (std::deque<std::pair<const FieldLayout*, std::string>> queue{{this, ""}}; !queue.empty(); queue.pop_front()) {
    for (const FieldLayout& field : queue.front().first->fields_) {
      std::string path = queue.front().second + std::string(field.name_);
      if (field.is_read_ && ToLower(field.name_) == ToLower(name)) return path;
      if (field.mark_ == '#' && IsAmountName(name)) return path + '.' + name;
      queue.emplace_back(&field, path + '.');
    }
  }
  return "";
}

}  // namespace nodeledger
