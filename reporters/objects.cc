#include "reporters/objects.h"

namespace nodeledger {

JsonOutput OwnersJson(const Owner& owner) {
  JsonOutput owners = JsonOutput::Array();
  owners.Append(JsonOutput::Object()
                    .Set("apiVersion", owner.api_version)
                    .Set("kind", owner.kind)
                    .Set("name", owner.name)
                    .Set("uid", owner.uid));
  return owners;
}

kube::ApiError NamingMissingCrd(const kube::ApiError& error, const std::string& kind) {
  return error.status() == kube::kNotFound ? kube::MissingCrd(kind) : error;
}

}  // namespace nodeledger
