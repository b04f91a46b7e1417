#include "kube/validity.h"

#include <gnutls/x509.h>

#include <algorithm>

#include "support/handle.h"
#include "support/json.h"
#include "support/text.h"

namespace nodeledger::kube {
namespace {

std::chrono::sys_seconds FromUnixTime(std::int64_t seconds) {
  return std::chrono::sys_seconds(std::chrono::seconds(seconds));
}

}  // namespace

std::optional<Validity> ValidityOfToken(const std::string& token) {
  const std::vector<std::string_view> parts = Split(token, '.');
  if (parts.size() != 3) return std::nullopt;
  // The payload is unpadded base64url, so convert it to standard base64.
  std::string payload(parts[1]);
  std::ranges::replace(payload, '-', '+');
  std::ranges::replace(payload, '_', '/');
  payload.append((4 - payload.size() % 4) % 4, '=');
  try {
    const JsonDocument claims = JsonDocument::Parse(DecodeBase64(payload).value_or(""));
    const JsonView issued = claims.root()["iat"];
    return Validity{issued ? std::optional(FromUnixTime(issued.Integer())) : std::nullopt,
                    FromUnixTime(claims.root().Require("exp").Integer())};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<Validity> ValidityOfCertificate(std::string pem) {
  gnutls_x509_crt_t raw = nullptr;
  if (pem.empty() || gnutls_x509_crt_init(&raw) < 0) return std::nullopt;
  const Handle<gnutls_x509_crt_int, gnutls_x509_crt_deinit> certificate(raw);
  // NOLINTNEXTLINE(*-reinterpret-cast): GnuTLS takes text as bytes
  const gnutls_datum_t text{reinterpret_cast<unsigned char*>(pem.data()), static_cast<unsigned>(pem.size())};
  if (gnutls_x509_crt_import(raw, &text, GNUTLS_X509_FMT_PEM) < 0) return std::nullopt;
  return Validity{FromUnixTime(gnutls_x509_crt_get_activation_time(raw)),
                  FromUnixTime(gnutls_x509_crt_get_expiration_time(raw))};
}

}  // namespace nodeledger::kube
