#pragma once

#include <openssl/ssl.h>

#include "agent/serving/tls_settings.h"
#include "support/files.h"
#include "support/handle.h"
#include "support/log.h"

namespace nodeledger {

// The server's TLS settings and credentials, which are reloaded when their files change. Not thread-safe.
class ServerTls {
 public:
  // Throws std::runtime_error, naming the file or the cipher suite.
  explicit ServerTls(ServerTlsSettings settings);

  // For one connection. If the files have become invalid, it has the last good credentials.
  Handle<SSL, SSL_free> NewSession();

 private:
  void Load();

  const ServerTlsSettings settings_;
  std::vector<std::optional<FileStatus>> loaded_;
  Handle<SSL_CTX, SSL_CTX_free> context_;
  ProblemLog log_{"TLS"};
};

}  // namespace nodeledger
