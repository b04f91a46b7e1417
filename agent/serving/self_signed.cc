#include "agent/serving/self_signed.h"

#include <openssl/ssl.h>

#include <chrono>
#include <random>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "support/handle.h"

namespace nodeledger {

void AddSelfSignedCertificate(SSL_CTX* context) {
  using std::chrono::seconds;
  const Handle<EVP_PKEY, EVP_PKEY_free> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Handle<X509, X509_free> owned(X509_new());
  X509* certificate = owned.get();
  constexpr std::string_view kName = "nodeledger";
  const std::vector<unsigned char> name(kName.begin(), kName.end());
  std::random_device random;
  const std::uint64_t serial = std::uniform_int_distribution<std::uint64_t>(1)(random);
  const bool is_made = key && owned && X509_set_version(certificate, X509_VERSION_3) == 1 &&
                       ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) == 1 &&
                       X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_ASC,
                                                  name.data(), kName.size(), -1, 0) == 1 &&
                       X509_set_issuer_name(certificate, X509_get_subject_name(certificate)) == 1 &&
                       X509_gmtime_adj(X509_getm_notBefore(certificate), -seconds(std::chrono::hours(1)).count()) &&
                       X509_gmtime_adj(X509_getm_notAfter(certificate), seconds(std::chrono::years(10)).count()) &&
                       X509_set_pubkey(certificate, key.get()) == 1 &&
                       X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
                       SSL_CTX_use_cert_and_key(context, certificate, key.get(), nullptr, 1) == 1;
  if (!is_made) throw std::runtime_error("cannot make a self-signed certificate");
}

}  // namespace nodeledger
