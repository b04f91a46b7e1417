#include "collectors/kubelet/config.h"

#include <algorithm>
#include <array>

#include "support/files.h"
#include "support/json.h"
#include "support/text.h"
#include "support/yaml.h"
#include "support/yaml_output.h"

namespace nodeledger {
namespace {

struct FlagField {
  std::string_view flag;
  std::string_view field;
  bool is_map;
};

constexpr std::array<FlagField, 7> kFlagFields = {{
    {"topology-manager-policy", "topologyManagerPolicy", false},
    {"topology-manager-scope", "topologyManagerScope", false},
    {"topology-manager-policy-options", "topologyManagerPolicyOptions", true},
    {"cpu-manager-policy", "cpuManagerPolicy", false},
    {"cpu-manager-policy-options", "cpuManagerPolicyOptions", true},
    {"memory-manager-policy", "memoryManagerPolicy", false},
    {"cpu-cfs-quota", "cpuCFSQuota", false},
}};

// Returns the field's value, which must be one of `choices`. The first choice is the default.
std::string OneOf(JsonView field, const std::vector<std::string>& choices) {
  std::string value = field.Text();
  if (value.empty()) return choices.front();
  if (std::ranges::count(choices, value) == 0) field.Fail("unknown value \"" + value + '"');
  return value;
}

constexpr const char* kCpuOptions = "cpuManagerPolicyOptions";
constexpr const char* kTopologyOptions = "topologyManagerPolicyOptions";

// The policy options that our model of kubelet admission understands. Each is a boolean or a number.
struct PolicyOption {
  const char* field;
  std::string_view name;
  bool KubeletConfig::*is_on = nullptr;
  int KubeletConfig::*number = nullptr;
};

constexpr std::array<PolicyOption, 3> kPolicyOptions = {{
    {kCpuOptions, "strict-cpu-reservation", &KubeletConfig::strict_cpu_reservation},
    {kCpuOptions, "full-pcpus-only", &KubeletConfig::full_pcpus_only},
    {kTopologyOptions, "max-allowable-numa-nodes", nullptr, &KubeletConfig::max_numa_nodes},
}};

void ReadPolicyOption(const std::string& name, JsonView value, KubeletConfig& config) {
  const auto* option = std::ranges::find(kPolicyOptions, name, &PolicyOption::name);
  if (option == kPolicyOptions.end()) {
    if (ToLower(value.Text("false")) != "false") config.other_options.push_back(name);
  } else if (option->is_on != nullptr) {
    config.*option->is_on = value.Boolean();
  } else {
    config.*option->number = static_cast<int>(value.Integer(config.*option->number));
  }
}

JsonOutput PolicyOptionsJson(std::string_view field, const KubeletConfig& config) {
  JsonOutput options = JsonOutput::Object();
  for (const PolicyOption& option : kPolicyOptions) {
    if (option.field != field) continue;
    options.Set(option.name, option.is_on != nullptr ? JsonOutput(config.*option.is_on) : config.*option.number);
  }
  return options;
}

KubeletConfig Decode(JsonView settings) {
  KubeletConfig config;
  config.topology_policy =
      OneOf(settings["topologyManagerPolicy"], {"none", "best-effort", "restricted", "single-numa-node"});
  config.topology_scope = OneOf(settings["topologyManagerScope"], {"container", "pod"});
  config.static_cpu_manager = OneOf(settings["cpuManagerPolicy"], {"none", "static"}) == "static";
  config.static_memory_manager = OneOf(settings["memoryManagerPolicy"], {"None", "Static"}) == "Static";
  for (const char* field : {kCpuOptions, kTopologyOptions}) {
    for (const auto& [name, value] : settings[field].Members()) ReadPolicyOption(name, value, config);
  }
  config.cpu_cfs_quota = settings["cpuCFSQuota"].Boolean(config.cpu_cfs_quota);
  return config;
}

// Parses a flag value such as "a=1,b=2".
JsonOutput MapOfFlag(std::string_view pairs) {
  JsonOutput map = JsonOutput::Object();
  for (std::string_view value : Split(pairs, ',')) {
    const std::string_view key = TakeUntil(value, '=');
    map.Set(Trim(key), Trim(value));
  }
  return map;
}

}  // namespace

KubeletFlags ParseKubeletCommandLine(std::string_view cmdline) {
  const std::vector<std::string_view> words = Split(cmdline, '\0');
  if (words.empty() || (words[0] != "kubelet" && !words[0].ends_with("/kubelet"))) return {};
  KubeletFlags flags;
  for (std::size_t i = 1; i < words.size(); ++i) {
    std::string_view value = words[i];
    if (!RemovePrefix(value, "--")) continue;
    const bool is_joined = value.find('=') != std::string_view::npos;
    std::string name(TakeUntil(value, '='));
    std::ranges::replace(name, '_', '-');
    if (!is_joined) value = i + 1 < words.size() && !words[i + 1].starts_with('-') ? words[i + 1] : "true";
    flags[name] = value;
  }
  return flags;
}

KubeletConfig ReadKubeletConfig(const std::vector<std::string>& files, const KubeletFlags& flags) {
  JsonOutput merged = JsonOutput::Object();
  for (const std::string& file : files) {
    const std::string text = ReadFile(file);
    try {
      const JsonDocument document = ParseYaml(text);
      if (!document.root() && file != files.front()) continue;
      // A saved response of /configz is accepted too.
      const JsonView settings = document.root()["kubeletconfig"] ? document.root()["kubeletconfig"] : document.root();
      if (!settings || settings["kind"].Text("KubeletConfiguration") != "KubeletConfiguration") {
        settings.Fail("this is not a KubeletConfiguration");
      }
      Decode(settings);  // so that an error names its file and line
      merged.Merge(JsonOutput::CopyOf(settings));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(file + ": " + error.what());
    }
  }
  for (const auto& [flag, field, is_map] : kFlagFields) {
    const auto value = flags.find(std::string(flag));
    if (value == flags.end()) continue;
    // A flag replaces the whole map, instead of being merged into it.
    merged.Set(field, is_map ? MapOfFlag(value->second) : JsonOutput(value->second));
  }
  const JsonDocument document = JsonDocument::Parse(merged.Compact());
  return Decode(document.root());
}

KubeletConfig ParseConfigz(std::string_view body) {
  const JsonDocument document = JsonDocument::Parse(body);
  return Decode(document.root().Require("kubeletconfig"));
}

std::string EncodeKubeletConfig(const KubeletConfig& config) {
  JsonOutput cpu_options = PolicyOptionsJson(kCpuOptions, config);
  for (const std::string& name : config.other_options) cpu_options.Set(name, true);
  return ToYaml(JsonOutput::Object()
                    .Set("kind", "KubeletConfiguration")
                    .Set("topologyManagerPolicy", config.topology_policy)
                    .Set("topologyManagerScope", config.topology_scope)
                    .Set(kTopologyOptions, PolicyOptionsJson(kTopologyOptions, config))
                    .Set("cpuManagerPolicy", config.static_cpu_manager ? "static" : "none")
                    .Set(kCpuOptions, std::move(cpu_options))
                    .Set("memoryManagerPolicy", config.static_memory_manager ? "Static" : "None")
                    .Set("cpuCFSQuota", config.cpu_cfs_quota));
}

}  // namespace nodeledger
