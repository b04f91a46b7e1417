#pragma once

#include <stop_token>
#include <thread>

#include "kube/api_client.h"
#include "kube/backoff.h"
#include "support/clock.h"
#include "support/guarded.h"

namespace nodeledger::kube {

// Receives a collection's objects, on the thread of StartReflecting.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // A list replaces everything, but only once it is complete.
  virtual void BeginList() = 0;
  virtual void Listed(JsonView object) = 0;
  virtual void EndList() = 0;

  virtual void Changed(JsonView object) = 0;
  virtual void Deleted(JsonView object) = 0;

  // The store is current from Watching until Failed.
  virtual void Watching() = 0;
  virtual void Failed(const ApiError& error) = 0;

  // Ends the watch, and lists again on a new connection. Call it if the store seems to be wrong. Any thread may call
  // it.
  void Reconnect() { reconnection_.Get().request_stop(); }
  // Returns a new token that Reconnect will stop. The Reflector takes one for each watch.
  std::stop_token NextReconnection() {
    return reconnection_.With([](std::stop_source& source) { return (source = {}).get_token(); });
  }

 private:
  Guarded<std::stop_source> reconnection_;
};

// Keeps a store in step with a collection, by list and watch. For one thread.
class Reflector {
 public:
  // `api`, `clock` and `store` must outlive the Reflector.
  Reflector(Api& api, const Clock& clock, Collection collection, Store& store);

  // Lists if need be, and then watches until the watch fails. Returns how long to wait before the next call. A failure
  // after a stop request is not reported to the store.
  // After a cut connection or a 429, the next call resumes the watch without a list. After a refused connection or a
  // 503 it does so too, if the server still has the last change that the watch delivered.
  Duration ListAndWatch(const std::stop_token& stop);

 private:
  enum class Next : std::uint8_t { kList, kCheckThenWatch, kWatch };

  struct Change {
    std::string version_before;  // a watch from here delivers this change first
    std::string version;
    std::uint64_t digest = 0;
  };

  void List();
  void CheckHistory();
  void Watch();
  Duration Recover(const ApiError& error);

  Api& api_;
  const Clock& clock_;
  const Collection collection_;
  Collection served_;  // collection_, with the path of the API version that the last list used
  Store& store_;
  Backoff backoff_;
  std::string version_;
  std::optional<Change> last_change_;  // since the last list
  Next next_ = Next::kList;
  std::optional<Instant> watch_opened_;  // empty unless the last request was a watch that the server accepted
  std::size_t last_watch_events_ = 0;
};

// The thread keeps `store` in step with the collection by list and watch, through any failure, until it is stopped.
[[nodiscard]] std::jthread StartReflecting(Cluster& cluster, Collection collection, Store& store);

}  // namespace nodeledger::kube
