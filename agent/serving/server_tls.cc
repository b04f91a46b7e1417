#include "agent/serving/server_tls.h"

#include <fmt/format.h>

#include "agent/serving/self_signed.h"
#include "base/result.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// Turns Go's name of a cipher suite into GnuTLS priorities for its key exchange, cipher and MAC. GnuTLS then allows
// every combination of the parts that it is given.
std::string PartsOf(std::string_view suite) {
  std::string_view name = suite;
  const bool is_chacha = RemoveSuffix(name, "CHACHA20_POLY1305_SHA256") || RemoveSuffix(name, "CHACHA20_POLY1305");
  std::string appended = std::string(name) + (is_chacha ? "CHACHA20_POLY1305" : "");
  if (appended.ends_with("_SHA")) appended += '1';
  const std::size_t with = appended.find("_WITH_");
  // Ignore TLS 1.3 suites. The flag follows Go, where they cannot be configured.
  if (with == std::string::npos && (suite.starts_with("TLS_AES_") || suite.starts_with("TLS_CHACHA20_"))) return "";
  if (with != std::string::npos) appended.replace(with, 6, "_");

  gnutls_kx_algorithm_t exchange{};
  gnutls_cipher_algorithm_t cipher{};
  gnutls_mac_algorithm_t mac{};
  for (std::size_t i = 0; const char* known = gnutls_cipher_suite_info(i, nullptr, &exchange, &cipher, &mac, nullptr);
       ++i) {
    if (appended == known)
      return fmt::format(":+{}:+{}:+{}", gnutls_kx_get_name(exchange), gnutls_cipher_get_name(cipher),
                         gnutls_mac_get_name(mac));
  }
  throw std::runtime_error("--tls-cipher-suites: unknown suite \"" + std::string(suite) + '"');
}

std::string PrioritiesOf(const ServerTlsSettings& settings) {
  std::string priorities = "NORMAL:-VERS-ALL";
  for (const char* version : {"1.3", "1.2", "1.1", "1.0"}) {
    if (version >= settings.min_version) priorities += std::string(":+VERS-TLS") + version;
  }
  std::string parts;
  for (const std::string& suite : settings.cipher_suites) parts += PartsOf(suite);
  return parts.empty() || settings.min_version == "1.3" ? priorities
                                                        : priorities + ":-KX-ALL:-CIPHER-ALL:-MAC-ALL" + parts;
}

}  // namespace

ServerTls::ServerTls(ServerTlsSettings settings)
    : settings_(std::move(settings)), priorities_(PrioritiesOf(settings_)) {
  Load();
}

void ServerTls::Load() {
  std::vector files = {StatusOf(settings_.certificate_file), StatusOf(settings_.key_file),
                       StatusOf(settings_.client_authority)};
  if (files == loaded_) return;
  gnutls_certificate_credentials_t raw = nullptr;
  if (gnutls_certificate_allocate_credentials(&raw) != 0) throw std::bad_alloc();
  Credentials credentials(raw, gnutls_certificate_free_credentials);
  if (settings_.certificate_file.empty()) {
    AddSelfSignedCertificate(raw);
  } else if (const int error = gnutls_certificate_set_x509_key_file(raw, settings_.certificate_file.c_str(),
                                                                    settings_.key_file.c_str(), GNUTLS_X509_FMT_PEM);
             error < 0) {
    throw std::runtime_error(fmt::format("cannot use {} with {}: {}", settings_.certificate_file, settings_.key_file,
                                         gnutls_strerror(error)));
  }
  if (const std::string& path = settings_.client_authority; !path.empty()) {
    const auto trust = IsFolder(path) ? gnutls_certificate_set_x509_trust_dir : gnutls_certificate_set_x509_trust_file;
    if (trust(raw, path.c_str(), GNUTLS_X509_FMT_PEM) <= 0)
      throw std::runtime_error("there is no CA certificate in " + path);
  }
  credentials_ = std::move(credentials);
  loaded_ = std::move(files);
}

ServerTls::Credentials ServerTls::Prepare(gnutls_session_t session) {
  log_.Report(Attempt([this] { Load(); }));
  gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials_.get());
  if (!settings_.client_authority.empty()) {
    gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE);
    gnutls_session_set_verify_cert(session, nullptr, 0);
  }
  return credentials_;
}

}  // namespace nodeledger
