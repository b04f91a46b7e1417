#include "agent/drop_in/rte_files.h"

#include <algorithm>

#include "agent/settings/layers.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "support/yaml_output.h"

namespace nodeledger {
namespace {

bool IsDuration(const PeerFlag& flag) {
  return flag.name == std::string("sleep-interval") || flag.name == std::string("time-unit-to-limit-events");
}

std::string TextOf(const PeerFlag& flag, JsonView value) {
  if (flag.IsSwitch()) return value.Boolean() ? "true" : "false";
  // In the file a bare number counts nanoseconds.
  return IsDuration(flag) && ParseNumber<std::int64_t>(value.Text()) ? value.Text() + "ns" : value.Text();
}

JsonOutput JsonOfFlag(const PeerFlag& flag, const std::string& text) {
  if (flag.IsSwitch()) return text == "true";
  const std::optional<int> number = ParseNumber<int>(text);
  return number ? JsonOutput(*number) : JsonOutput(text);
}

void ReadSection(Translator& rte, JsonView section, const std::string& prefix, const std::string& path) {
  const std::vector<PeerFlag>& flags = ResourceTopologyExporter().flags;
  for (const auto& [name, value] : section.Members()) {
    const std::string key = prefix + name;
    // Ignore case, because older RTE releases spell one key with a capital.
    const auto flag =
        std::ranges::find(flags, ToLower(key), [](const PeerFlag& each) { return ToLower(each.file_key); });
    if (value.IsObject()) {
      ReadSection(rte, value, key + '.', path);
    } else if (flag != flags.end() && value) {
      rte.Override(flag->name, TextOf(*flag, value), path + ": " + key);
    } else if (value) {
      std::vector<std::string> known(flags.size());
      std::ranges::transform(flags, known.begin(), &PeerFlag::file_key);
      Log(LogLevel::kWarning, path + ": " + Unknown("key", key, known));
    }
  }
}

void ReadDaemonFiles(Translator& rte, const std::string& main) {
  if (!StatusOf(main)) return;
  std::vector<std::string> paths = {main};
  for (const FolderEntry& entry : ListFolder(main + ".d")) {
    const std::string path = JoinPath(main + ".d", entry.name);
    if (!IsFolder(path)) paths.push_back(path);
  }
  for (const std::string& path : paths) VisitYamlFile(path, [&](JsonView file) { ReadSection(rte, file, "", path); });
}

void ReadExtraFile(Translator& rte, const std::string& path) {
  if (!StatusOf(path)) return;
  VisitYamlFile(path, [&](JsonView file) {
    NoteUnknownKeys(file, {"kubelet", "resourceExclude", "podExclude"}, path);
    NoteUnknownKeys(file["kubelet"], {"topologyManagerPolicy", "topologyManagerScope"}, path);
    if (const JsonView policy = file["kubelet"]["topologyManagerPolicy"])
      rte.Override("topology-manager-policy", policy.Text(), path);
    if (const JsonView scope = file["kubelet"]["topologyManagerScope"])
      rte.Override("topology-manager-scope", scope.Text(), path);
    rte.ExcludeResources(file["resourceExclude"], path);
    std::vector<std::string> patterns;
    for (const JsonView item : file["podExclude"].Items())
      patterns.push_back(item["namespacePattern"].Text() + '/' + item["namePattern"].Text());
    rte.SetList("exclude-pods", path, std::move(patterns));
  });
}

}  // namespace

void ReadRteFiles(Translator& rte) {
  const std::vector<std::string>& positional = rte.positional();
  if (positional.size() > 1 || (!positional.empty() && !positional.front().starts_with('/')))
    throw std::runtime_error("unexpected argument \"" + positional.back() + "\"; only a config folder may be named");
  const std::string root = positional.empty() ? "/etc/rte" : positional.front();
  ReadDaemonFiles(rte, JoinPath(root, "daemon/config.yaml"));
  ReadExtraFile(rte, positional.empty() ? rte["config"].text : JoinPath(root, "extra/config.yaml"));
}

std::string EncodeRteFile(const Translator& rte) {
  JsonOutput file = JsonOutput::Object();
  for (const PeerFlag& flag : ResourceTopologyExporter().flags) {
    std::vector<std::string_view> path = Split(flag.file_key, '.');
    if (path.empty()) continue;
    JsonOutput value = JsonOfFlag(flag, rte[flag.name].text);
    for (; !path.empty(); path.pop_back()) value = JsonOutput::Object().Set(path.back(), std::move(value));
    file.Merge(value);
  }
  return ToYaml(file);
}

}  // namespace nodeledger
