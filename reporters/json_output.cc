#include "reporters/json_output.h"

#include <nlohmann/json.hpp>

namespace nodeledger {

using Json = nlohmann::ordered_json;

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

}  // namespace nodeledger
