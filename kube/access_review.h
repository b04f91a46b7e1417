#pragma once

#include <string>

#include "kube/api.h"

namespace nodeledger::kube {

enum class Access { kAllowed, kUnauthenticated, kForbidden };

// Asks the API server whose token this is, and whether that user may get the non-resource URL `path`.
// Throws ApiError or FieldError if it gives no verdict.
Access ReviewAccess(Writer& api, const std::string& token, const std::string& path);

}  // namespace nodeledger::kube
