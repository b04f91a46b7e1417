#pragma once

#include <string>

#include "support/json.h"

namespace nodeledger::kube {

// The API server's side of a write. Each call returns the object as stored, and throws ApiError.
class Writer {
 public:
  Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  virtual JsonDocument Create(const std::string& collection_path, const std::string& object) = 0;
  virtual JsonDocument MergePatch(const std::string& path, const std::string& patch) = 0;
  // RFC 6902, which can replace a map whole and can store a null.
  virtual JsonDocument JsonPatch(const std::string& path, const std::string& patch) = 0;
  // Only while it is still the object with this UID. One that is gone already is no error.
  virtual void Delete(const std::string& path, const std::string& uid) = 0;
};

}  // namespace nodeledger::kube
