#include "support/yaml_output.h"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace nodeledger {
namespace {

using Value = nlohmann::ordered_json;

// YAML readers look no further than this for the colon after a key, unless the key is marked with "?".
constexpr std::size_t kLongestSimpleKey = 1000;

// True if every YAML parser reads `text` as a string even without quotes.
bool IsPlainWord(const std::string& text) {
  constexpr std::array<std::string_view, 9> kKeywords = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"};
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '/' || c == '.'; };
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         std::ranges::all_of(text, is_plain) && std::ranges::count(kKeywords, ToLower(text)) == 0;
}

// JSON's escapes are also YAML's, except that YAML has no surrogate pairs.
std::string Quoted(const std::string& text) {
  constexpr std::size_t kEscapeSize = 6;  // a backslash, u and four digits
  const std::string json = JsonOutput(text).Compact();
  const auto unit_at = [&json](std::size_t at) { return std::stoul(json.substr(at + 2, 4), nullptr, 16); };
  std::string yaml;
  for (std::size_t at = 0, size = 0; at < json.size(); at += size) {
    if (json.compare(at, 2, "\\u") == 0 && (unit_at(at) & 0xFC00U) == 0xD800U) {
      yaml +=
          fmt::format("\\U{:08x}", 0x10000U + ((unit_at(at) & 0x3FFU) << 10U) + (unit_at(at + kEscapeSize) & 0x3FFU));
      size = 2 * kEscapeSize;
    } else {
      size = json[at] == '\\' ? 2 : 1;
      yaml.append(json, at, size);
    }
  }
  return yaml;
}

std::string SpellText(const std::string& text) { return IsPlainWord(text) ? text : Quoted(text); }

std::string SpellScalar(const Value& value) {
  if (value.is_string()) return SpellText(value.get_ref<const std::string&>());
  std::string literal = value.dump();
  // YAML 1.1 reads 1e-05 as a string, so write 1.0e-05.
  if (const std::size_t e = literal.find('e');
      value.is_number_float() && e != std::string::npos && literal.find('.') > e)
    literal.insert(e, ".0");
  return literal;
}

// yaml-cpp lays the document out, but we format the scalars ourselves, because yaml-cpp leaves the string "1e3"
// unquoted and replaces Unicode noncharacters. Despite its name, WriteIntegralType writes any text verbatim.
void EmitSpelled(const std::string& scalar, YAML::Emitter& out) { out.WriteIntegralType(scalar); }

void Emit(const Value& value, const std::map<std::string, std::string>& comments, YAML::Emitter& out) {
  if (!value.is_structured()) return EmitSpelled(SpellScalar(value), out);
  if (value.empty()) out << YAML::Flow;
  if (value.is_array()) {
    out << YAML::BeginSeq;
    for (const Value& item : value) Emit(item, {}, out);
    out << YAML::EndSeq;
    return;
  }
  out << YAML::BeginMap;
  for (const auto& [name, member] : value.get_ref<const Value::object_t&>()) {
    const std::string key = SpellText(name);
    if (key.size() > kLongestSimpleKey) out << YAML::LongKey;
    EmitSpelled(key, out);
    const auto comment = comments.find(name);
    if (comment != comments.end() && member.is_structured()) out << YAML::Flow;
    Emit(member, {}, out);
    if (comment != comments.end()) out << YAML::Comment(Printable(comment->second));
  }
  out << YAML::EndMap;
}

}  // namespace

std::string ToYaml(const JsonOutput& value, const std::map<std::string, std::string>& comments) {
  YAML::Emitter out;
  Emit(value.tree(), comments, out);
  return std::string(out.c_str()) + '\n';
}

}  // namespace nodeledger
