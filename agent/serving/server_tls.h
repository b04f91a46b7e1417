#pragma once

#include <gnutls/gnutls.h>

#include <memory>

#include "agent/serving/tls_settings.h"
#include "support/files.h"
#include "support/log.h"

namespace nodeledger {

// The server's side of TLS, kept current as its files are replaced. For one thread at a time.
class ServerTls {
 public:
  using Credentials = std::shared_ptr<gnutls_certificate_credentials_st>;

  // Throws std::runtime_error, naming the file or the cipher suite.
  explicit ServerTls(ServerTlsSettings settings);

  // In GnuTLS's syntax.
  [[nodiscard]] const std::string& priorities() const { return priorities_; }

  // Call before the handshake, and keep the result until the session ends. If the files have gone bad, the last good
  // ones serve.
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
