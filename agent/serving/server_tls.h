#pragma once

#include <gnutls/gnutls.h>

#include <memory>

#include "agent/serving/tls_settings.h"
#include "support/files.h"
#include "support/log.h"

namespace nodeledger {

// The server's TLS credentials, which are reloaded when their files change. Not thread-safe.
class ServerTls {
 public:
  using Credentials = std::shared_ptr<gnutls_certificate_credentials_st>;

  // Throws std::runtime_error, naming the file or the cipher suite.
  explicit ServerTls(ServerTlsSettings settings);

  // The allowed TLS versions and cipher suites, as a GnuTLS priority string.
  [[nodiscard]] const std::string& priorities() const { return priorities_; }

  // Call before the handshake, and keep the result until the session ends. If the files have become invalid, the last
  // good credentials are used.
  Credentials Prepare(gnutls_session_t session);

 private:
  void Load();

  const ServerTlsSettings settings_;
  const std::string priorities_;
  std::vector<std::optional<FileStatus>> loaded_;
  Credentials credentials_;
  ProblemLog log_{"TLS"};
};

}  // namespace nodeledger
