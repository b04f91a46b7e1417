#pragma once

// What the objects that we write have in common.

#include "accounting/quota/tree.h"
#include "kube/api.h"
#include "support/json_output.h"

namespace nodeledger {

inline constexpr const char* kOwnApiVersion = "nodeledger.io/v1alpha1";

// The value of metadata.ownerReferences.
JsonOutput OwnersJson(const Owner& owner);

// Creates an object of a custom kind. Throws kube::ApiError, which for a 404 says that the CRD is missing.
JsonDocument CreateObject(kube::Writer& api, const std::string& kind, const std::string& collection,
                          const std::string& object);

// Turns a 404 on a collection into an error that names the missing CRD. Returns other errors unchanged.
kube::ApiError NamingMissingCrd(const kube::ApiError& error, const std::string& kind);

}  // namespace nodeledger
