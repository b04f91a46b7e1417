#include "reporters/publishing/objects.h"

namespace nodeledger {

JsonOutput OwnersJson(const Owner& owner) {
  JsonOutput owners = JsonOutput::Array();
  if (owner.uid.empty()) return owners;
  owners.Append(JsonOutput::Object()
                    .Set("apiVersion", owner.api_version)
                    .Set("kind", owner.kind)
                    .Set("name", owner.name)
                    .Set("uid", owner.uid));
  return owners;
}

JsonOutput OwnObjectJson(const char* kind, JsonOutput metadata) {
  return JsonOutput::Object().Set("apiVersion", kOwnApiVersion).Set("kind", kind).Set("metadata", std::move(metadata));
}

JsonOutput PatchFrom(const std::string& version) {
  JsonOutput patch = JsonOutput::Array();
  SetInPatch(patch, "/metadata/resourceVersion", version);
  return patch;
}

void SetInPatch(JsonOutput& patch, const char* path, JsonOutput value) {
  patch.Append(JsonOutput::Object().Set("op", "add").Set("path", path).Set("value", std::move(value)));
}

SpecWrite SpecWrite::Of(const char* kind, const char* collection, std::string name, std::string version,
                        JsonOutput spec, const std::optional<Owner>& owner) {
  JsonOutput body;
  if (version.empty()) {
    JsonOutput metadata = JsonOutput::Object().Set("name", name);
    if (owner) metadata.Set("ownerReferences", OwnersJson(*owner));
    body = OwnObjectJson(kind, std::move(metadata)).Set("spec", std::move(spec));
  } else {
    body = version == kAnyVersion ? JsonOutput::Array() : PatchFrom(version);
    if (owner) SetInPatch(body, "/metadata/ownerReferences", OwnersJson(*owner));
    SetInPatch(body, "/spec", std::move(spec));
  }
  return {kind, collection, std::move(name), std::move(version), body.Compact()};
}

JsonDocument SpecWrite::SendTo(kube::Writer& api) const {
  if (version.empty()) return CreateObject(api, kind, collection, body);
  return api.JsonPatch(kube::ObjectPath(collection, name), body);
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
