#pragma once

// What the objects that we write have in common.

#include "accounting/quota/tree.h"
#include "kube/api_error.h"
#include "reporters/json_output.h"

namespace nodeledger {

inline constexpr const char* kOwnApiVersion = "nodeledger.io/v1alpha1";

// The value of metadata.ownerReferences.
JsonOutput OwnersJson(const Owner& owner);

// A 404 on creating an object means that its CRD is missing. Other errors come back as they are.
kube::ApiError NamingMissingCrd(const kube::ApiError& error, const std::string& kind);

}  // namespace nodeledger
