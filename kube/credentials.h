#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "kube/http.h"
#include "kube/kubeconfig.h"

namespace nodeledger::kube {

// Who we are to the cluster, kept current as tokens and certificates rotate. Thread-safe.
class Credentials {
 public:
  explicit Credentials(ClusterConfig config) : config_(std::move(config)) {}

  [[nodiscard]] const ClusterConfig& config() const { return config_; }

  // Sets the request's TLS settings and, over HTTPS only, its token. Files are read again each minute; if that fails,
  // the last good ones stay. A plugin runs again when its answer expires. Throws std::runtime_error if there are none.
  void Authenticate(HttpRequest& request, const std::stop_token& stop);

  // Call after a 401: the next request reads the files or runs the plugin again.
  void Invalidate();

 private:
  struct Identity {
    TlsSettings tls;
    std::string token;
  };

  void ReadFiles();
  void RunPlugin(const ExecPlugin& plugin, const std::stop_token& stop);

  const ClusterConfig config_;
  std::mutex mutex_;  // guards all below
  std::optional<Identity> from_files_;
  std::optional<std::chrono::steady_clock::time_point> files_read_;
  std::optional<Identity> from_plugin_;
  std::optional<std::chrono::sys_seconds> plugin_expiry_;
};

}  // namespace nodeledger::kube
