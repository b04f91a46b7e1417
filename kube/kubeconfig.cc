#include "kube/kubeconfig.h"

#include <cstdlib>
#include <stdexcept>

#include "kube/http.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/json_output.h"
#include "support/text.h"
#include "support/yaml.h"

namespace nodeledger::kube {
namespace {

constexpr const char* kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount";

struct File {
  std::string path;
  JsonDocument document;

  [[nodiscard]] std::string Resolve(const std::string& other) const {
    return other.empty() || other.starts_with('/') ? other : JoinPath(FolderOf(path), other);
  }
};

// Calls `read` with the first entry called `name` in any file's list of `kind`s.
template <typename Read>
void ReadNamed(const std::vector<File>& files, const std::string& kind, const std::string& name, const Read& read) {
  for (const File& file : files) {
    try {
      for (const JsonView entry : file.document.root()[kind + 's'].Items()) {
        if (entry["name"].Text() == name) return read(file, entry[kind]);
      }
    } catch (const FieldError& error) {
      throw std::runtime_error(file.path + ": " + error.what());
    }
  }
  throw std::runtime_error(files.front().path + ": there is no " + kind + " named \"" + name + '"');
}

Secret ReadPem(const File& file, JsonView entry, const std::string& field) {
  const JsonView encoded = entry[field + "-data"];
  const std::optional<std::string> data = DecodeBase64(encoded.Text());
  if (!data) encoded.Fail("is not base64");
  return {*data, file.Resolve(entry[field].Text())};
}

void ReadCluster(const File& file, JsonView cluster, ClusterConfig& config) {
  config.server = cluster.Require("server").Text();
  if (config.server.find("://") == std::string::npos) config.server.insert(0, "https://");
  while (config.server.ends_with('/')) config.server.pop_back();
  config.server_name = cluster["tls-server-name"].Text();
  config.proxy = cluster["proxy-url"].Text();
  config.insecure = cluster["insecure-skip-tls-verify"].Boolean();
  config.authority = ReadPem(file, cluster, "certificate-authority");
}

ExecPlugin ReadExec(const File& file, JsonView exec) {
  if (exec["interactiveMode"].Text() == "Always") exec.Fail("needs a terminal, which nodeledger does not give it");
  const std::string program = exec.Require("command").Text();
  ExecPlugin plugin{.api_version = exec.Require("apiVersion").Text(),
                    .command = exec["args"].Texts(),
                    .wants_cluster_info = exec["provideClusterInfo"].Boolean(),
                    .install_hint = exec["installHint"].Text()};
  plugin.command.insert(plugin.command.begin(),
                        program.find('/') == std::string::npos ? program : file.Resolve(program));
  for (const JsonView variable : exec["env"].Items()) {
    plugin.environment[variable.Require("name").Text()] = variable["value"].Text();
  }
  return plugin;
}

void ReadUser(const File& file, JsonView user, ClusterConfig& config) {
  for (const char* field : {"auth-provider", "username", "password", "as", "as-uid", "as-groups", "as-user-extra"}) {
    const std::string value = JsonOutput::CopyOf(user[field]).Compact();
    if (value == "null" || value == "{}" || value == "[]" || value == "\"\"") continue;
    user[field].Fail("is not supported; use a token, a client certificate or an exec plugin");
  }
  config.certificate = ReadPem(file, user, "client-certificate");
  config.key = ReadPem(file, user, "client-key");
  config.token.file = file.Resolve(user["tokenFile"].Text());
  if (config.token.file.empty()) config.token.data = user["token"].Text();
  if (user["exec"]) config.exec = ReadExec(file, user["exec"]);
}

}  // namespace

ClusterConfig LoadKubeconfig(const std::vector<std::string>& files) {
  std::vector<File> loaded;
  std::string context;
  for (const std::string& path : files) {
    const std::string text = ReadFile(path);
    try {
      loaded.push_back({path, ParseYaml(text)});
      if (context.empty()) context = loaded.back().document.root()["current-context"].Text();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(path + " is not a kubeconfig: " + error.what());
    }
  }
  if (context.empty()) throw std::runtime_error(files.at(0) + ": current-context is not set");

  ClusterConfig config{.files = files};
  std::string cluster;
  std::string user;
  ReadNamed(loaded, "context", context, [&](const File& /*file*/, JsonView entry) {
    cluster = entry.Require("cluster").Text();
    user = entry["user"].Text();
    config.ns = entry["namespace"].Text();
  });
  ReadNamed(loaded, "cluster", cluster, [&](const File& file, JsonView entry) { ReadCluster(file, entry, config); });
  if (!user.empty())
    ReadNamed(loaded, "user", user, [&](const File& file, JsonView entry) { ReadUser(file, entry, config); });
  return config;
}

ClusterConfig FindClusterConfig(bool try_home, const std::string& fallback) {
  if (const std::string listed = Variable("KUBECONFIG"); !listed.empty()) {
    std::vector<std::string> files;
    for (const std::string_view file : Split(listed, ':')) {
      if (StatusOf(std::string(file))) files.emplace_back(file);
    }
    if (files.empty()) throw std::runtime_error("no file of KUBECONFIG exists: " + listed);
    return LoadKubeconfig(files);
  }
  const std::string host = Variable("KUBERNETES_SERVICE_HOST");
  const std::string port = Variable("KUBERNETES_SERVICE_PORT");
  if (!host.empty() && !port.empty()) {
    return {.server = "https://" + HostAndPort(host, port),
            .authority = {.file = JoinPath(kServiceAccount, "ca.crt")},
            .token = {.file = JoinPath(kServiceAccount, "token")}};
  }
  const std::string home = JoinPath(Variable("HOME"), ".kube/config");
  if (try_home && StatusOf(home)) return LoadKubeconfig({home});
  if (access(fallback.c_str(), R_OK) == 0) return LoadKubeconfig({fallback});
  throw std::runtime_error("no API server is configured; pass --kubeconfig or --objects");
}

std::string OwnNamespace(const ClusterConfig& config) {
  const std::string mounted(Trim(TryReadFile(JoinPath(kServiceAccount, "namespace")).value_or("")));
  for (const std::string& candidate : {Variable("POD_NAMESPACE"), mounted, config.ns}) {
    if (!candidate.empty()) return candidate;
  }
  return "default";
}

}  // namespace nodeledger::kube
