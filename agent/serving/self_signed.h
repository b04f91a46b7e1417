#pragma once

#include <gnutls/gnutls.h>

namespace nodeledger {

// Gives `credentials` a new key, which never leaves memory, and a certificate that this key has signed.
// Throws std::runtime_error.
void AddSelfSignedCertificate(gnutls_certificate_credentials_t credentials);

}  // namespace nodeledger
