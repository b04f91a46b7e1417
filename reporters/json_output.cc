#include "reporters/json_output.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "support/text.h"

namespace nodeledger {

using Json = nlohmann::ordered_json;

namespace {

// JSON's scalars are YAML's too. Quotes go only from words that no reader takes for anything but text.
std::string ScalarOf(const Json& value) {
  const std::string json = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  const std::string_view text = value.is_string() ? std::string_view(json).substr(1, json.size() - 2) : "";
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '/' || c == '.'; };
  const std::set<std::string> keywords = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"};
  const bool is_word =
      !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 && std::ranges::all_of(text, is_plain);
  return is_word && !keywords.contains(ToLower(text)) ? std::string(text) : json;
}

std::string BlockOf(const Json& value, const std::string& indent) {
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

JsonOutput::JsonOutput(std::unique_ptr<Json> value) : value_(std::move(value)) {}
JsonOutput::JsonOutput() : JsonOutput(std::make_unique<Json>()) {}
JsonOutput::JsonOutput(std::string_view text) : JsonOutput(std::make_unique<Json>(text)) {}
JsonOutput::JsonOutput(bool value) : JsonOutput(std::make_unique<Json>(value)) {}
JsonOutput::JsonOutput(double value) : JsonOutput(std::make_unique<Json>(value)) {}
JsonOutput::JsonOutput(JsonOutput&& other) noexcept = default;
JsonOutput& JsonOutput::operator=(JsonOutput&& other) noexcept = default;
JsonOutput::~JsonOutput() = default;

JsonOutput JsonOutput::Whole(std::int64_t value) { return JsonOutput(std::make_unique<Json>(value)); }
JsonOutput JsonOutput::Object() { return JsonOutput(std::make_unique<Json>(Json::value_t::object)); }
JsonOutput JsonOutput::Parse(std::string_view text) { return JsonOutput(std::make_unique<Json>(Json::parse(text))); }
JsonOutput JsonOutput::Array() { return JsonOutput(std::make_unique<Json>(Json::value_t::array)); }

JsonOutput& JsonOutput::Set(const std::string& key, JsonOutput value) & {
  // Growing would copy every member whole, since the keys are const. Swapping the values across moves them instead.
  auto& members = value_->get_ref<Json::object_t&>();
  if (members.size() == members.capacity()) {
    Json::object_t larger;
    larger.reserve(std::max<std::size_t>(8, 2 * members.size()));
    for (auto& [name, member] : members) larger.emplace_back(name, std::move(member));
    members.swap(larger);
  }
  members[key] = std::move(*value.value_);
  return *this;
}

void JsonOutput::Append(JsonOutput item) { value_->push_back(std::move(*item.value_)); }

std::string JsonOutput::Compact() const { return value_->dump(-1, ' ', true, Json::error_handler_t::replace); }
std::string JsonOutput::Indented() const { return value_->dump(2, ' ', true, Json::error_handler_t::replace); }

std::string JsonOutput::Yaml() const { return BlockOf(*value_, ""); }

}  // namespace nodeledger
