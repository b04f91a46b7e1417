#include "reporters/publishing/objects.h"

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

JsonDocument CreateObject(kube::Writer& api, const std::string& kind, const std::string& collection,
                          const std::string& object) {
  try {
    return api.Create(collection, object);
  } catch (const kube::ApiError& error) {
    throw NamingMissingCrd(error, kind);
  }
}

kube::ApiError NamingMissingCrd(const kube::ApiError& error, const std::string& kind) {
  return error.status() == kube::kNotFound ? kube::MissingCrd(kind) : error;
}

}  // namespace nodeledger
