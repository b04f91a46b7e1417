#pragma once

#include <openssl/types.h>

namespace nodeledger {

// Gives `context` a new key, which never leaves memory, and a certificate that this key has signed.
// Throws std::runtime_error.
void AddSelfSignedCertificate(SSL_CTX* context);

}  // namespace nodeledger
