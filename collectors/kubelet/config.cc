#include "collectors/kubelet/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/files.h"
#include "support/json.h"
#include "support/text.h"
#include "support/yaml.h"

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

// The first choice is the default.
std::string OneOf(JsonView field, const std::vector<std::string>& choices) {
  std::string value = field.Text();
  if (value.empty()) return choices.front();
  if (std::ranges::count(choices, value) == 0) field.Fail("unknown value \"" + value + '"');
  return value;
}

KubeletConfig Decode(JsonView settings) {
  KubeletConfig config;
  config.topology_policy =
      OneOf(settings["topologyManagerPolicy"], {"none", "best-effort", "restricted", "single-numa-node"});
  config.topology_scope = OneOf(settings["topologyManagerScope"], {"container", "pod"});
  config.max_numa_nodes = static_cast<int>(
      settings["topologyManagerPolicyOptions"]["max-allowable-numa-nodes"].Integer(config.max_numa_nodes));
  config.static_cpu_manager = OneOf(settings["cpuManagerPolicy"], {"none", "static"}) == "static";
  config.static_memory_manager = OneOf(settings["memoryManagerPolicy"], {"None", "Static"}) == "Static";
  config.strict_cpu_reservation = settings["cpuManagerPolicyOptions"]["strict-cpu-reservation"].Boolean();
  config.full_pcpus_only = settings["cpuManagerPolicyOptions"]["full-pcpus-only"].Boolean();
  for (const char* options : {"cpuManagerPolicyOptions", "topologyManagerPolicyOptions"}) {
    for (const auto& [name, value] : settings[options].Members()) {
      const bool is_known =
          name == "strict-cpu-reservation" || name == "full-pcpus-only" || name == "max-allowable-numa-nodes";
      if (!is_known && ToLower(value.Text("false")) != "false") config.other_options.push_back(name);
    }
  }
  config.cpu_cfs_quota = settings["cpuCFSQuota"].Boolean(config.cpu_cfs_quota);
  return config;
}

// "a=1,b=2" as a JSON object.
std::string MapToJson(std::string_view pairs) {
  std::string members;
  for (std::string_view value : Split(pairs, ',')) {
    const std::string_view key = TakeUntil(value, '=');
    members += (members.empty() ? "" : ",") + QuoteJson(Trim(key)) + ':' + QuoteJson(Trim(value));
  }
  return '{' + members + '}';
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
  std::string merged = "{}";
  for (const std::string& file : files) {
    const std::string text = ReadFile(file);
    try {
      const JsonDocument document = ParseYaml(text);
      if (!document.root() && file != files.front()) continue;
      // A saved reply of /configz serves as well.
      const JsonView settings = document.root()["kubeletconfig"] ? document.root()["kubeletconfig"] : document.root();
      if (!settings || settings["kind"].Text("KubeletConfiguration") != "KubeletConfiguration") {
        settings.Fail("this is not a KubeletConfiguration");
      }
      Decode(settings);  // so that an error names its file and line
      merged = ApplyMergePatch(merged, settings.Serialize());
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(file + ": " + error.what());
    }
  }
  for (const auto& [flag, field, is_map] : kFlagFields) {
    const auto value = flags.find(std::string(flag));
    if (value == flags.end()) continue;
    const auto set = [&merged, key = QuoteJson(field)](const std::string& json) {
      merged = ApplyMergePatch(merged, fmt::format("{{{}:{}}}", key, json));
    };
    set("null");  // a flag replaces a whole map
    set(is_map ? MapToJson(value->second) : QuoteJson(value->second));
  }
  const JsonDocument document = JsonDocument::Parse(merged);
  return Decode(document.root());
}

KubeletConfig ParseConfigz(std::string_view body) {
  const JsonDocument document = JsonDocument::Parse(body);
  return Decode(document.root().Require("kubeletconfig"));
}

std::string EncodeKubeletConfig(const KubeletConfig& config) {
  std::string others;
  for (const std::string& name : config.other_options) others += fmt::format(", {}: true", QuoteJson(name));
  return fmt::format(
      "kind: KubeletConfiguration\ntopologyManagerPolicy: {}\ntopologyManagerScope: {}\n"
      "topologyManagerPolicyOptions: {{max-allowable-numa-nodes: {}}}\ncpuManagerPolicy: {}\n"
      "cpuManagerPolicyOptions: {{strict-cpu-reservation: {}, full-pcpus-only: {}{}}}\nmemoryManagerPolicy: "
      "{}\ncpuCFSQuota: {}\n",
      config.topology_policy, config.topology_scope, config.max_numa_nodes,
      config.static_cpu_manager ? "static" : "none", config.strict_cpu_reservation, config.full_pcpus_only, others,
      config.static_memory_manager ? "Static" : "None", config.cpu_cfs_quota);
}

}  // namespace nodeledger
