#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace nodeledger::kube {

// The life of a credential, as it states it. Nothing is verified.
struct Validity {
  std::optional<std::chrono::sys_seconds> issued;
  std::chrono::sys_seconds expires;
};

// Empty unless it is a JSON Web Token with an expiry.
std::optional<Validity> ValidityOfToken(const std::string& token);

// Of the first certificate in the PEM text; empty if there is none.
std::optional<Validity> ValidityOfCertificate(std::string pem);

}  // namespace nodeledger::kube
