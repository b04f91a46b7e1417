#pragma once

#include <string>

#include "kube/api.h"

namespace nodeledger::kube {

enum class Access { kAllowed, kUnauthenticated, kForbidden };

// Authenticates `token` with a TokenReview, then asks with a SubjectAccessReview whether its user may get the
// non-resource URL `path`. Throws ApiError or FieldError if the API server gives no verdict.
Access ReviewAccess(Writer& api, const std::string& token, const std::string& path);

}  // namespace nodeledger::kube
