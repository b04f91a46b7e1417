#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nodeledger::kube {

// A token, key or certificate: either inline, or in a file that may be replaced while we run. Not a Kubernetes Secret.
struct Secret {
  std::string data;
  std::string file;  // used if `data` is empty
};

struct ExecPlugin {
  std::string api_version;
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  bool wants_cluster_info = false;
  std::string install_hint;

  bool operator==(const ExecPlugin&) const = default;
};

struct ClusterConfig {
  std::vector<std::string> files;  // the kubeconfigs this was loaded from; empty for a pod's service account
  std::string server;              // without a final slash
  std::string ns;                  // the context's namespace; may be empty
  std::string server_name;
  std::string proxy;
  bool insecure = false;
  Secret authority;
  Secret certificate;
  Secret key;
  Secret token;
  std::optional<ExecPlugin> exec;
};

// Loads the current context from one or more kubeconfigs. If several files define a name, the first wins. Throws
// std::runtime_error, naming the file. An unsupported authentication method is an error that names the field; it never
// falls back to anonymous access.
ClusterConfig LoadKubeconfig(const std::vector<std::string>& files);

// Uses the first of these that is available: the files in KUBECONFIG, the pod's service account, ~/.kube/config (only
// if `try_home`), and the kubeconfig `fallback`. Throws if none is.
ClusterConfig FindClusterConfig(bool try_home, const std::string& fallback = "");

// The namespace of the pod that we run in. Outside a pod, the context's namespace, or else "default".
std::string OwnNamespace(const ClusterConfig& config);

}  // namespace nodeledger::kube
