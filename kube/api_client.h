#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "kube/api_error.h"
#include "kube/cluster.h"
#include "kube/http.h"
#include "kube/watch_event.h"
#include "kube/writer.h"
#include "support/json.h"

namespace nodeledger::kube {

// The name under which the server records our writes.
inline constexpr const char* kFieldManager = "nodeledger";

// Some objects of one kind.
struct Collection {
  std::string path;            // such as /api/v1/pods
  std::string field_selector;  // without one, the collection is taken to be large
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
  std::stop_token abandon;  // ends an open watch as if the server had
};

struct Patience {
  // Wait and retry, up to ten times, when an overloaded server sends Retry-After. Loops are better off without: they
  // have their own backoff, and something newer to say by then.
  bool with_overload = false;
  std::chrono::seconds timeout{15};  // for a request about one object
};

// One connection to the API server, for one thread. Every call throws ApiError, and ends early on a stop request.
// A 401 is retried once with fresh credentials.
class ApiClient final : public Writer {
 public:
  ApiClient(Cluster& cluster, std::stop_token stop, Patience patience = {})
      : cluster_(cluster), stop_(std::move(stop)), patience_(patience) {}

  JsonDocument Get(const std::string& path);
  JsonDocument Create(const std::string& collection_path, const std::string& object) override;
  JsonDocument Replace(const std::string& path, const std::string& object);
  JsonDocument MergePatch(const std::string& path, const std::string& patch) override;
  JsonDocument JsonPatch(const std::string& path, const std::string& patch) override;
  void Delete(const std::string& path, const std::string& uid) override;

  // With a `version`, only while the object has it. False if there is no such object, or it has changed.
  bool DeleteIfThere(const std::string& path, const std::string& version = "");
  // Get for a role that may only patch: an empty patch, as a dry run.
  JsonDocument GetByPatch(const std::string& path);

  // Lists page by page, no older than `version`: "0" takes any, and "" the newest. Returns the list's version.
  std::string List(const Collection& collection, std::string version, const ListHandler& handler);

  // Returns when the server ends the watch, or after a long silence. An ERROR event is thrown, with its own status.
  void Watch(const Collection& collection, const std::string& version, const WatchHandler& handler);

  // In bytes, of the last request that succeeded.
  [[nodiscard]] std::size_t last_reply_size() const { return last_reply_size_; }

 private:
  HttpResponse Exchange(HttpRequest request);
  std::string Send(const HttpRequest& request);
  bool DeleteOn(const std::string& path, const std::string& preconditions);
  JsonDocument Write(const char* method, const std::string& path, const char* content_type, const std::string& body);

  Cluster& cluster_;
  std::stop_token stop_;
  Patience patience_;
  HttpClient http_;
  std::size_t last_reply_size_ = 0;
  std::size_t watch_events_ = 0;  // of the last watch
};

}  // namespace nodeledger::kube
