#include "agent/settings/layers.h"

#include <algorithm>

#include "support/environment.h"
#include "support/files.h"
#include "support/text.h"
#include "support/yaml.h"
#include "support/yaml_output.h"

namespace nodeledger {
namespace {

constexpr std::int64_t kFormatVersion = 1;

std::string VariableOf(const Key& key) {
  std::string name = "NODELEDGER_" + ToUpper(key.name);
  std::ranges::replace(name, '-', '_');
  return name;
}

std::vector<std::string> ValuesOf(const Key& key, JsonView value) {
  if (key.is_switch) return {value.Boolean() ? "true" : "false"};
  return key.is_list && value.IsArray() ? value.Texts() : std::vector{value.Text()};
}

JsonOutput JsonOfValues(const Key& key, const std::vector<std::string>& values) {
  if (key.is_list) return ArrayOf(values);
  const std::optional<bool> is_on = key.is_switch ? ParseBoolean(values.back()) : std::nullopt;
  return is_on ? JsonOutput(*is_on) : JsonOutput(values.back());
}

}  // namespace

Settings ReadEnvironment(const std::vector<Key>& keys) {
  Settings settings;
  for (const Key& key : keys) {
    const std::string name = VariableOf(key);
    const std::string value = Variable(name);
    if (value.empty()) continue;
    const std::vector<std::string_view> parts = key.is_list ? Split(value, ',') : std::vector<std::string_view>{value};
    settings.push_back({key.name, {parts.begin(), parts.end()}, name, Setting::Rank::kEnvironment});
  }
  return settings;
}

void VisitYamlFile(const std::string& path, const std::function<void(JsonView)>& visit) {
  const std::string text = ReadFile(path);
  try {
    ParseYamlDocuments(text, [&visit](const JsonDocument& document) { visit(document.root()); });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

Settings ReadConfigFile(const std::string& path, const std::vector<Key>& keys) {
  Settings settings;
  VisitYamlFile(path, [&](JsonView file) {
    if (file["version"].Integer(kFormatVersion) != kFormatVersion)
      file["version"].Fail("this release reads version " + std::to_string(kFormatVersion) + " only");
    for (const auto& [name, value] : file.Members()) {
      if (name == "version") continue;
      const auto key = std::ranges::find(keys, name, &Key::name);
      if (key == keys.end()) value.Fail(Unknown("key", name, NamesOf(keys)));
      if (Find(settings, name) != nullptr) value.Fail("it is set twice");
      if (value) settings.push_back({name, ValuesOf(*key, value), path + ": " + name, Setting::Rank::kFile});
    }
  });
  return settings;
}

std::string EncodeConfigFile(const Settings& settings, const std::vector<Key>& keys) {
  JsonOutput file = JsonOutput::Object().Set("version", kFormatVersion);
  std::map<std::string, std::string> origins;
  for (const Setting& setting : settings) {
    const auto key = std::ranges::find(keys, setting.key, &Key::name);
    if (key == keys.end()) continue;
    file.Set(setting.key, JsonOfValues(*key, setting.values));
    origins[setting.key] = setting.origin;
  }
  return ToYaml(file, origins);
}

}  // namespace nodeledger
