#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nodeledger::kube {

// A secret given in place, or in a file that may be replaced while we run.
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
  std::vector<std::string> files;  // the kubeconfigs that it comes from; none for a pod's account
  std::string server;              // without a final slash
  std::string ns;                  // the context's; may be empty
  std::string server_name;
  std::string proxy;
  bool insecure = false;
  Secret authority;
  Secret certificate;
  Secret key;
  Secret token;
  std::optional<ExecPlugin> exec;
};

// The current context of one or more files, of which the first to define a name wins. Throws std::runtime_error,
// naming the file. A way to authenticate that we lack is refused by name: there is no falling back to anonymous.
ClusterConfig LoadKubeconfig(const std::vector<std::string>& files);

// The files of KUBECONFIG, else the pod's service account, else ~/.kube/config if `try_home`, else `fallback` if that
// can be read. Throws if there is none.
ClusterConfig FindClusterConfig(bool try_home, const std::string& fallback = "");

// That of the pod that we run in, else the context's, else default.
std::string OwnNamespace(const ClusterConfig& config);

}  // namespace nodeledger::kube
