#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "kube/http.h"
#include "kube/kubeconfig.h"
#include "kube/validity.h"
#include "support/guarded.h"
#include "support/log.h"

namespace nodeledger::kube {

// Our credentials for the cluster, kept current as tokens and certificates rotate. Thread-safe.
class Credentials {
 public:
  explicit Credentials(ClusterConfig config) : config_(std::move(config)) {}

  // Sets the request's TLS settings and, over HTTPS only, its bearer token. The kubeconfig and the files that it names
  // are reread each minute; if that fails, the last good credentials stay in use. An exec plugin runs again when its
  // credential expires. Throws std::runtime_error if there are no credentials.
  void Authenticate(HttpRequest& request, const std::stop_token& stop);

  // Like Authenticate, for a request whose URL is only a path. Prepends the API server's address, and returns that
  // address. Both happen under one lock, so that a new token never goes to the server of an earlier kubeconfig.
  std::string AddressAndAuthenticate(HttpRequest& request, const std::stop_token& stop);

  // The validity period of the certificate or token that was last read. Empty if the credential states none, or if an
  // exec plugin renews it.
  [[nodiscard]] std::optional<Validity> validity() const { return validity_.Get(); }

  // Call after a 401: the next request reads the files or runs the plugin again.
  void Invalidate();

 private:
  struct Identity {
    TlsSettings tls;
    std::string token;
  };

  void ReadFiles();
  void Identify(HttpRequest& request, const std::stop_token& stop);
  void RunPlugin(const ExecPlugin& plugin, const std::stop_token& stop);

  Guarded<std::optional<Validity>> validity_;  // locked separately: an exec plugin can hold mutex_ for long
  std::mutex mutex_;                           // guards all below
  ClusterConfig config_;
  ProblemLog log_{"credentials"};
  bool has_tried_ = false;  // false until the first ReadFiles, which need not reload the kubeconfig
  std::optional<Identity> from_files_;
  std::optional<std::chrono::steady_clock::time_point> files_read_;
  std::optional<Identity> from_plugin_;
  std::optional<std::chrono::sys_seconds> plugin_expiry_;
};

}  // namespace nodeledger::kube
