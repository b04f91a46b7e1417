#include "agent/serving/server_tls.h"

#include <fmt/format.h>
#include <openssl/err.h>

#include <map>
#include <set>
#include <system_error>

#include "agent/serving/self_signed.h"
#include "base/result.h"

namespace nodeledger {
namespace {

// The first error on this thread's queue is the cause.
std::string TakeTlsError() {
  const unsigned long error = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) return std::generic_category().message(ERR_GET_REASON(error));
  const char* reason = ERR_reason_error_string(error);
  return reason == nullptr ? "unknown error" : reason;
}

// Names are Go's. Go ignores those of TLS 1.3, so the suites of that version follow the ciphers of the others.
void RestrictSuites(SSL_CTX* context, const ServerTlsSettings& settings) {
  const std::map<std::string_view, std::string_view> newest_with = {
      {"_WITH_AES_128_GCM", TLS1_3_RFC_AES_128_GCM_SHA256},
      {"_WITH_AES_256_GCM", TLS1_3_RFC_AES_256_GCM_SHA384},
      {"_WITH_CHACHA20_POLY1305", TLS1_3_RFC_CHACHA20_POLY1305_SHA256}};
  std::vector<std::string_view> older;
  std::set<std::string_view> newest;
  for (const std::string& suite : settings.cipher_suites) {
    const std::string_view known =
        OPENSSL_cipher_name((suite.ends_with("_POLY1305") ? suite + "_SHA256" : suite).c_str());
    if (known == "(NONE)") throw std::runtime_error("--tls-cipher-suites: unknown suite \"" + suite + '"');
    if (suite.find("_WITH_") != std::string::npos) older.push_back(known);
    for (const auto& [cipher, name] : newest_with) {
      if (suite.find(cipher) != std::string::npos) newest.insert(name);
    }
  }
  if (older.empty() || settings.min_version == "1.3") return;
  if (SSL_CTX_set_cipher_list(context, fmt::format("{}", fmt::join(older, ":")).c_str()) != 1 ||
      SSL_CTX_set_ciphersuites(context, fmt::format("{}", fmt::join(newest, ":")).c_str()) != 1)
    throw std::runtime_error("--tls-cipher-suites: " + TakeTlsError());
  if (newest.empty()) SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION);
}

Handle<SSL_CTX, SSL_CTX_free> NewContext(const ServerTlsSettings& settings) {
  Handle<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_server_method()));
  if (!context) throw std::runtime_error("TLS failed to start: " + TakeTlsError());
  const std::map<std::string, int> versions = {
      {"1.0", TLS1_VERSION}, {"1.1", TLS1_1_VERSION}, {"1.2", TLS1_2_VERSION}, {"1.3", TLS1_3_VERSION}};
  const int oldest = versions.at(settings.min_version);
  SSL_CTX_set_min_proto_version(context.get(), oldest);
  if (oldest < TLS1_2_VERSION) {
    // Those versions sign their handshakes with SHA-1. Clients' certificates must still meet the default level.
    X509_VERIFY_PARAM_set_auth_level(SSL_CTX_get0_param(context.get()), SSL_CTX_get_security_level(context.get()));
    SSL_CTX_set_security_level(context.get(), 0);
  }
  RestrictSuites(context.get(), settings);
  // A scraper keeps its connection, so remembered sessions would only cost memory.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  // Otherwise an encrypted key would make OpenSSL ask at the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(),
                                [](char* /*into*/, int /*room*/, int /*writing*/, void* /*data*/) { return 0; });
  return context;
}

// `path` is a file or a folder. A folder need not have OpenSSL's hashed names.
void RequireClientsOf(SSL_CTX* context, const std::string& path) {
  bool has_any = false;
  for (const std::string& file : IsFolder(path) ? FindFiles(path, {""}) : std::vector{path})
    has_any = SSL_CTX_load_verify_file(context, file.c_str()) == 1 || has_any;
  ERR_clear_error();
  if (!has_any) throw std::runtime_error("there is no CA certificate in " + path);
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
}

}  // namespace

ServerTls::ServerTls(ServerTlsSettings settings) : settings_(std::move(settings)) { Load(); }

void ServerTls::Load() {
  std::vector files = {StatusOf(settings_.certificate_file), StatusOf(settings_.key_file),
                       StatusOf(settings_.client_authority)};
  if (files == loaded_) return;
  ERR_clear_error();
  Handle<SSL_CTX, SSL_CTX_free> context = NewContext(settings_);
  if (settings_.certificate_file.empty()) {
    AddSelfSignedCertificate(context.get());
  } else if (SSL_CTX_use_certificate_chain_file(context.get(), settings_.certificate_file.c_str()) != 1 ||
             SSL_CTX_use_PrivateKey_file(context.get(), settings_.key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
             SSL_CTX_check_private_key(context.get()) != 1) {
    throw std::runtime_error(
        fmt::format("cannot use {} with {}: {}", settings_.certificate_file, settings_.key_file, TakeTlsError()));
  }
  if (!settings_.client_authority.empty()) RequireClientsOf(context.get(), settings_.client_authority);
  context_ = std::move(context);
  loaded_ = std::move(files);
}

Handle<SSL, SSL_free> ServerTls::NewSession() {
  log_.Report(Attempt([this] { Load(); }));
  Handle<SSL, SSL_free> session(SSL_new(context_.get()));
  if (!session) throw std::bad_alloc();
  return session;
}

}  // namespace nodeledger
