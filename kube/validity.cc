#include "kube/validity.h"

#include <openssl/err.h>
#include <openssl/pem.h>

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

std::optional<Validity> ValidityOfCertificate(const std::string& pem) {
  if (pem.empty()) return std::nullopt;
  const Handle<BIO, BIO_free> text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  const Handle<X509, X509_free> certificate(PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr));
  ERR_clear_error();
  std::tm issued{};
  std::tm expires{};
  if (!certificate || ASN1_TIME_to_tm(X509_get0_notBefore(certificate.get()), &issued) != 1 ||
      ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &expires) != 1)
    return std::nullopt;
  return Validity{FromUnixTime(timegm(&issued)), FromUnixTime(timegm(&expires))};
}

}  // namespace nodeledger::kube
