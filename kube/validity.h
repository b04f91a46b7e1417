#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace nodeledger::kube {

// The validity period that a token or certificate states. No signature is verified.
struct Validity {
  std::optional<std::chrono::sys_seconds> issued;
  std::chrono::sys_seconds expires;
};

// Empty unless `token` is a JSON Web Token with an expiry.
std::optional<Validity> ValidityOfToken(const std::string& token);

// The validity of the first certificate in `pem`; empty if there is no certificate.
std::optional<Validity> ValidityOfCertificate(const std::string& pem);

}  // namespace nodeledger::kube
