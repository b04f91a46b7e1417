#include "agent/serving/server_tls.h"

#include <gtest/gtest.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "support/temporary_folder.h"

namespace nodeledger {
namespace {

using TlsKey = Handle<EVP_PKEY, EVP_PKEY_free>;
using TlsCertificate = Handle<X509, X509_free>;

TlsKey NewSoundKey() { return TlsKey(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")); }

void SetCommonName(X509_NAME* name, std::string_view text) {
  const std::vector<unsigned char> bytes(text.begin(), text.end());
  X509_NAME_add_entry_by_NID(name, NID_commonName, MBSTRING_ASC, bytes.data(), static_cast<int>(bytes.size()), -1, 0);
}

// A server that allows TLS 1.0, and requires a certificate from its CA. The parameter is the client's version.
class OldTlsVersions : public testing::TestWithParam<int> {
 protected:
  OldTlsVersions() {
    const Handle<BIO, BIO_free> file(BIO_new_file(authority_file_.c_str(), "w"));
    PEM_write_bio_X509(file.get(), Issue("authority", authority_key_, EVP_sha256()).get());
  }

  // Returns why the server refuses the client, or "admitted".
  std::string Handshake(const TlsKey& key, const EVP_MD* digest) {
    ServerTls tls({.client_authority = authority_file_, .min_version = "1.0", .is_required = true});
    const Handle<SSL, SSL_free> server = tls.NewSession();
    const Handle<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_security_level(context.get(), 0);
    SSL_CTX_set_min_proto_version(context.get(), GetParam());
    SSL_CTX_set_max_proto_version(context.get(), GetParam());
    EXPECT_EQ(SSL_CTX_use_cert_and_key(context.get(), Issue("scraper", key, digest).get(), key.get(), nullptr, 1), 1);
    const Handle<SSL, SSL_free> client(SSL_new(context.get()));

    BIO* server_end = nullptr;
    BIO* client_end = nullptr;
    BIO_new_bio_pair(&server_end, 0, &client_end, 0);
    SSL_set_bio(server.get(), server_end, server_end);
    SSL_set_bio(client.get(), client_end, client_end);
    for (int flight = 0; flight < 2; ++flight) {
      SSL_connect(client.get());
      if (SSL_accept(server.get()) == 1) return "admitted";
    }
    ERR_clear_error();
    return X509_verify_cert_error_string(SSL_get_verify_result(server.get()));
  }

 private:
  [[nodiscard]] TlsCertificate Issue(std::string_view subject, const TlsKey& key, const EVP_MD* digest) const {
    TlsCertificate certificate(X509_new());
    SetCommonName(X509_get_subject_name(certificate.get()), subject);
    SetCommonName(X509_get_issuer_name(certificate.get()), "authority");
    X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
    X509_set_pubkey(certificate.get(), key.get());
    EXPECT_GT(X509_sign(certificate.get(), authority_key_.get(), digest), 0);
    return certificate;
  }

  const TemporaryFolder folder_;
  const std::string authority_file_ = JoinPath(folder_.path(), "ca.pem");
  const TlsKey authority_key_ = NewSoundKey();
};

TEST_P(OldTlsVersions, AdmitASoundClientCertificate) { EXPECT_EQ(Handshake(NewSoundKey(), EVP_sha256()), "admitted"); }

TEST_P(OldTlsVersions, RefuseAWeakSignature) {
  EXPECT_EQ(Handshake(NewSoundKey(), EVP_sha1()), X509_verify_cert_error_string(X509_V_ERR_CA_MD_TOO_WEAK));
}

TEST_P(OldTlsVersions, RefuseAWeakKey) {
  const TlsKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{768}));
  EXPECT_EQ(Handshake(key, EVP_sha256()), X509_verify_cert_error_string(X509_V_ERR_EE_KEY_TOO_SMALL));
}

INSTANTIATE_TEST_SUITE_P(Clients, OldTlsVersions,
                         testing::Values(TLS1_VERSION, TLS1_1_VERSION, TLS1_2_VERSION, TLS1_3_VERSION));

}  // namespace
}  // namespace nodeledger
