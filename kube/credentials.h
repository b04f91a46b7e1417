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

// Who we are to the cluster, kept current as tokens and certificates rotate. Thread-safe.
class Credentials {
 public:
  explicit Credentials(ClusterConfig config) : config_(std::move(config)) {}

  // Sets the request's TLS settings and, over HTTPS only, its token. The kubeconfig and the files that it names are
  // read again each minute; if that fails, the last good ones stay. A plugin runs again when its answer expires. Throws
  // std::runtime_error if there are no credentials.
  void Authenticate(HttpRequest& request, const std::stop_token& stop);

  // The same for a request whose URL is a path on the API server. It adds the address, so that a token never goes to
  // the server of an earlier kubeconfig. Returns that address.
  std::string AddressAndAuthenticate(HttpRequest& request, const std::stop_token& stop);

  // Of the token or certificate that was last read. Empty if it states none, or if a plugin renews it.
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

  Guarded<std::optional<Validity>> validity_;  // apart, because a plugin can hold the mutex for long
  std::mutex mutex_;                           // guards all below
  ClusterConfig config_;
  ProblemLog log_{"credentials"};
  bool has_tried_ = false;  // to read the files; until then the kubeconfig is fresh
  std::optional<Identity> from_files_;
  std::optional<std::chrono::steady_clock::time_point> files_read_;
  std::optional<Identity> from_plugin_;
  std::optional<std::chrono::sys_seconds> plugin_expiry_;
};

}  // namespace nodeledger::kube
