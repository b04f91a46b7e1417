#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "kube/api_error.h"
#include "kube/watch_event.h"
#include "support/json.h"

namespace nodeledger::kube {

// The field manager of our writes, as it appears in managedFields.
inline constexpr const char* kFieldManager = "nodeledger";

// What to list or watch: the objects of one kind that match a field selector.
struct Collection {
  std::string path;                      // such as /api/v1/pods
  std::string field_selector;            // if empty, the collection is assumed to be large, and is listed in pages
  std::vector<std::string> other_paths;  // other API versions, tried in order if `path` is not served
  bool replays_changes = true;           // a watch from an earlier resourceVersion delivers all that happened since
  std::string label_selector;
  int page_size = 500;
};

// The URL path of one object of a collection.
std::string ObjectPath(std::string_view collection, std::string_view name);

// "field=value", with the value escaped as field selectors need.
std::string FieldEquals(std::string_view field, std::string_view value);

struct ListHandler {
  std::function<void()> begin;  // forget all items so far; called again if the list has to start over
  std::function<void(JsonView)> item;
};

struct WatchHandler {
  // How long the server is asked to keep the watch open.
  enum class Length : std::uint8_t {
    kReplayOnly,  // just long enough for the changes that have already happened
    kShort,       // for a watch that is likely to stay silent
    kLong
  };

  std::function<void()> opened;
  OnWatchEvent event;
  std::stop_token abandon;  // a stop request ends the open watch without an error
  Length length = Length::kShort;
};

// The API calls that write. Create and the patches return the object as stored. Every call throws ApiError on failure.
class Writer {
 public:
  Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  virtual JsonDocument Create(const std::string& collection_path, const std::string& object) = 0;
  virtual JsonDocument MergePatch(const std::string& path, const std::string& patch) = 0;
  // A JSON patch (RFC 6902). Unlike a merge patch, it can replace a whole map and can store a null.
  virtual JsonDocument JsonPatch(const std::string& path, const std::string& patch) = 0;
  // Deletes the object only if it still has this UID. An object that is already gone or replaced is not an error.
  virtual void Delete(const std::string& path, const std::string& uid) = 0;
};

// All the API calls that nodeledger makes. ApiClient is the real implementation. Every call throws ApiError on failure.
class Api : public Writer {
 public:
  virtual JsonDocument Get(const std::string& path) = 0;
  virtual JsonDocument Replace(const std::string& path, const std::string& object) = 0;
  // Lists page by page, at a resourceVersion no older than `version`: "0" accepts any, and "" asks for the newest.
  // Returns the list's resourceVersion.
  virtual std::string List(const Collection& collection, std::string version, const ListHandler& handler) = 0;
  // The newest resourceVersion of the server's store. It reads one object of the collection at most.
  virtual std::string NewestVersion(const Collection& collection) = 0;
  // Watches from the resourceVersion `version`. Returns when the server ends the watch, or after a long silence. An
  // ERROR event is thrown as an ApiError with the event's status code.
  virtual void Watch(const Collection& collection, const std::string& version, const WatchHandler& handler) = 0;
  // The size in bytes of the last successful response's body.
  [[nodiscard]] virtual std::size_t last_reply_size() const = 0;
};

// Gets an object. If RBAC forbids get, reads it with a dry-run patch instead. Empty if there is no such object.
std::optional<JsonDocument> FindObject(Api& api, const std::string& path);

// Lists the collection in the first of its API versions that the server serves, and sets `collection.path` to that API
// version's path. `version` and the result are resourceVersions, as in Api::List.
std::string ListServedVersion(Api& api, Collection& collection, const std::string& version, const ListHandler& handler);

// Lists the newest state of a collection, and returns what `decode` makes of each object.
template <typename Decode>
auto ListAs(Api& api, const Collection& collection, const Decode& decode) {
  std::vector<std::invoke_result_t<Decode, JsonView>> items;
  api.List(collection, "", {[&items] { items.clear(); }, [&](JsonView object) { items.push_back(decode(object)); }});
  return items;
}

}  // namespace nodeledger::kube
