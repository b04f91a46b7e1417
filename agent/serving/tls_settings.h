#pragma once

#include <string>
#include <vector>

namespace nodeledger {

// Files are PEM.
struct ServerTlsSettings {
  std::string certificate_file;
  std::string key_file;
  std::string client_authority;  // a file or a folder; if set, clients must show a certificate
  std::string min_version = "1.2";
  std::vector<std::string> cipher_suites;
  bool is_required = false;  // use TLS even without a certificate file, by self-signing

  [[nodiscard]] bool IsOn() const { return is_required || !certificate_file.empty(); }
};

}  // namespace nodeledger
