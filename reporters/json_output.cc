#include "reporters/json_output.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "support/text.h"

namespace nodeledger {
namespace {

using Tree = nlohmann::ordered_json;

constexpr std::size_t kUsualMembers = 6;

std::string Dump(const Tree& value, int indent = -1) {
  return value.dump(indent, ' ', true, Tree::error_handler_t::replace);
}

std::string Quote(std::string_view text) {
  const auto stands_for_itself = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(text, stands_for_itself)) return Dump(text);
  std::string quoted(text.size() + 2, '"');
  std::ranges::copy(text, quoted.begin() + 1);
  return quoted;
}

// JSON's scalars are YAML's too. Quotes go only from words that no reader takes for anything but text.
std::string ScalarOf(const Tree& value) {
  const std::string json = Dump(value);
  const std::string_view text = value.is_string() ? std::string_view(json).substr(1, json.size() - 2) : "";
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '/' || c == '.'; };
  const std::set<std::string> keywords = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"};
  const bool is_word =
      !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 && std::ranges::all_of(text, is_plain);
  return is_word && !keywords.contains(ToLower(text)) ? std::string(text) : json;
}

std::string BlockOf(const Tree& value, const std::string& indent) {
  if (!value.is_structured() || value.empty()) return indent + ScalarOf(value) + '\n';
  std::string text;
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (value.is_array()) {
      text += BlockOf(*member, indent + "  ").replace(indent.size(), 1, "-");
    } else if (member->is_structured() && !member->empty()) {
      text += indent + ScalarOf(member.key()) + ":\n" + BlockOf(*member, member->is_array() ? indent : indent + "  ");
    } else {
      text += indent + ScalarOf(member.key()) + ": " + BlockOf(*member, "");
    }
  }
  return text;
}

}  // namespace

JsonOutput::JsonOutput(std::string_view text) : text_(Quote(text)) {}
JsonOutput::JsonOutput(double value) : text_(Dump(value)) {}

JsonOutput JsonOutput::Parse(std::string_view text) { return Spelled(Dump(Tree::parse(text))); }

JsonOutput& JsonOutput::Set(std::string_view key, JsonOutput value) & {
  if (members_.empty()) members_.reserve(kUsualMembers);
  const auto known = std::ranges::find(members_, key, &Member::first);
  (known == members_.end() ? members_.emplace_back(key, "") : *known).second =
      value.members_.empty() ? std::move(value.text_) : value.Compact();
  return *this;
}

void JsonOutput::Append(const JsonOutput& item) {
  text_.pop_back();
  if (text_ != "[") text_ += ',';
  item.AppendTo(text_);
  text_ += ']';
}

void JsonOutput::AppendTo(std::string& out) const {
  if (members_.empty()) {
    out += text_;
    return;
  }
  char separator = '{';
  for (const auto& [key, value] : members_) {
    out += std::exchange(separator, ',');
    out += Quote(key);
    out += ':';
    out += value;
  }
  out += '}';
}

std::string JsonOutput::Compact() const {
  std::string json;
  AppendTo(json);
  return json;
}

std::string JsonOutput::Indented() const { return Dump(Tree::parse(Compact()), 2); }

std::string JsonOutput::Yaml() const { return BlockOf(Tree::parse(Compact()), ""); }

}  // namespace nodeledger
