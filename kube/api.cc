#include "kube/api.h"

#include <utility>

#include "kube/http.h"

namespace nodeledger::kube {
namespace {

// If get is forbidden, tries an empty dry-run patch, which returns the object and changes nothing.
JsonDocument GetOrPatch(Api& api, const std::string& path) {
  try {
    return api.Get(path);
  } catch (const ApiError& error) {
    if (error.status() != kForbidden) throw;
    try {
      return api.MergePatch(path + "?dryRun=All", "{}");
    } catch (const ApiError& second) {
      throw second.status() == kForbidden ? error : second;
    }
  }
}

}  // namespace

std::string ObjectPath(std::string_view collection, std::string_view name) {
  return std::string(collection) + '/' + UrlEncode(name);
}

std::string FieldEquals(std::string_view field, std::string_view value) {
  std::string selector = std::string(field) + '=';
  for (const char c : value) {
    if (c == '\\' || c == ',' || c == '=') selector += '\\';
    selector += c;
  }
  return selector;
}

std::optional<JsonDocument> FindObject(Api& api, const std::string& path) {
  try {
    return GetOrPatch(api, path);
  } catch (const ApiError& error) {
    if (error.status() != kNotFound) throw;
    return std::nullopt;
  }
}

std::string ListServedVersion(Api& api, Collection& collection, const std::string& version,
                              const ListHandler& handler) {
  for (std::size_t next = 0;; ++next) {
    try {
      return api.List(collection, version, handler);
    } catch (const ApiError& error) {
      if (error.status() != kNotFound || next == collection.other_paths.size()) throw;
      std::swap(collection.path, collection.other_paths[next]);
    }
  }
}

}  // namespace nodeledger::kube
