#include "agent/serving/self_signed.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>

#include <array>
#include <chrono>
#include <stdexcept>
#include <string>

#include "support/handle.h"

namespace nodeledger {
namespace {

void Require(int result) {
  if (result < 0) throw std::runtime_error(std::string("cannot make a certificate: ") + gnutls_strerror(result));
}

}  // namespace

void AddSelfSignedCertificate(gnutls_certificate_credentials_t credentials) {
  gnutls_x509_privkey_t key = nullptr;
  Require(gnutls_x509_privkey_init(&key));
  const Handle<gnutls_x509_privkey_int, gnutls_x509_privkey_deinit> owned_key(key);
  Require(gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0));

  std::array<unsigned char, 16> serial{};
  Require(gnutls_rnd(GNUTLS_RND_NONCE, serial.data(), serial.size()));
  serial[0] = 1;  // Go clients reject a negative serial number

  gnutls_x509_crt_t certificate = nullptr;
  Require(gnutls_x509_crt_init(&certificate));
  const Handle<gnutls_x509_crt_int, gnutls_x509_crt_deinit> owned_certificate(certificate);
  using Clock = std::chrono::system_clock;
  Require(gnutls_x509_crt_set_version(certificate, 3));
  Require(gnutls_x509_crt_set_serial(certificate, serial.data(), serial.size()));
  Require(gnutls_x509_crt_set_dn(certificate, "CN=nodeledger", nullptr));
  Require(gnutls_x509_crt_set_activation_time(certificate, Clock::to_time_t(Clock::now() - std::chrono::hours(1))));
  Require(gnutls_x509_crt_set_expiration_time(certificate, Clock::to_time_t(Clock::now() + std::chrono::years(10))));
  Require(gnutls_x509_crt_set_key(certificate, key));
  Require(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0));
  Require(gnutls_certificate_set_x509_key(credentials, &certificate, 1, key));
}

}  // namespace nodeledger
