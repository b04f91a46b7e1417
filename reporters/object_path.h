#pragma once

#include <string>
#include <string_view>

#include "kube/http.h"

namespace nodeledger {

// The URL path of one object of a collection.
inline std::string ObjectPath(std::string_view collection, const std::string& name) {
  return std::string(collection) + '/' + kube::UrlEncode(name);
}

}  // namespace nodeledger
