#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "kube/api_error.h"
#include "kube/watch_event.h"
#include "support/json.h"

namespace nodeledger::kube {

// The name under which the server records our writes.
inline constexpr const char* kFieldManager = "nodeledger";

// Some objects of one kind.
struct Collection {
  std::string path;                      // such as /api/v1/pods
  std::string field_selector;            // without one, the collection is taken to be large
  std::vector<std::string> other_paths;  // of other API versions, to try in order if `path` is not served
};

// "field=value", with the value escaped as field selectors need.
std::string FieldEquals(std::string_view field, std::string_view value);

struct ListHandler {
  std::function<void()> begin;  // forget all items so far; called again if the list has to start over
  std::function<void(JsonView)> item;
};

struct WatchHandler {
  std::function<void()> opened;
  OnWatchEvent event;
  std::stop_token abandon;      // ends an open watch as if the server had
  bool expects_silence = true;  // the last watch of this collection brought no change
};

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

// Everything that we ask of the API server. ApiClient is the real one. Each call throws ApiError.
class Api : public Writer {
 public:
  virtual JsonDocument Get(const std::string& path) = 0;
  virtual JsonDocument Replace(const std::string& path, const std::string& object) = 0;
  // Lists page by page, no older than `version`: "0" takes any, and "" the newest. Returns the list's version.
  virtual std::string List(const Collection& collection, std::string version, const ListHandler& handler) = 0;
  // Returns when the server ends the watch, or after a long silence. An ERROR event is thrown, with its own status.
  virtual void Watch(const Collection& collection, const std::string& version, const WatchHandler& handler) = 0;
  // In bytes, of the last request that succeeded.
  [[nodiscard]] virtual std::size_t last_reply_size() const = 0;
};

// Reads an object with the right to get it or, failing that, to patch it. Empty if there is no such object.
std::optional<JsonDocument> FindObject(Api& api, const std::string& path);

// Lists the collection in the first of its versions that the server has, and makes that its `path`.
std::string ListServedVersion(Api& api, Collection& collection, const std::string& version, const ListHandler& handler);

}  // namespace nodeledger::kube
