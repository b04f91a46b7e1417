#include "kube/reflector.h"

#include <utility>

namespace nodeledger::kube {

// resourceVersion=0 is the cheapest list for the API server, but it returns everything in one page. So use it only with
// a field selector, where the list is small.
Reflector::Reflector(Api& api, const Clock& clock, Collection collection, Store& store)
    : api_(api),
      clock_(clock),
      collection_(std::move(collection)),
      store_(store),
      version_(collection_.field_selector.empty() ? "" : "0") {}

// Throws once the watch cannot be resumed.
void Reflector::Watch() {
  const auto on_event = [this](const std::string& type, JsonView object) {
    ++last_watch_events_;
    if (type == "DELETED") store_.Deleted(object);
    if (type == "ADDED" || type == "MODIFIED") store_.Changed(object);
    version_ = object["metadata"]["resourceVersion"].Text(version_);
  };
  while (true) {
    const Instant start = clock_.Now();
    const std::stop_token reconnection = store_.NextReconnection();
    // Even a watch without changes ends with a bookmark, so a single event still counts as silence.
    const bool expects_silence = std::exchange(last_watch_events_, 0) < 2;
    api_.Watch(served_, version_, {[this] { store_.Watching(); }, on_event, reconnection, expects_silence});
    if (last_watch_events_ == 0 && !reconnection.stop_requested() && clock_.Now() - start < std::chrono::seconds(1))
      throw ApiError(kFirstServerError, "the API server ends the watch as soon as it starts");
  }
}

Duration Reflector::ListAndWatch(const std::stop_token& stop) {
  bool listed = false;
  const Instant start = clock_.Now();
  try {
    served_ = collection_;
    version_ = ListServedVersion(api_, served_, version_,
                                 {[this] { store_.BeginList(); }, [this](JsonView object) { store_.Listed(object); }});
    listed = true;
    store_.EndList();
    Watch();
  } catch (const ApiError& error) {
    if (stop.stop_requested()) return {};
    // An API server restored from a backup rejects our resourceVersion as too new, with a 5xx. So list the newest next
    // time.
    if (!listed && error.status() >= kFirstServerError && version_ != "0") version_.clear();
    // A 410 Gone is routine after a long watch, and the next list fixes it, so do not report it as a failure.
    const bool is_routine = listed && error.status() == kGone && clock_.Now() - start > std::chrono::seconds(10);
    if (!is_routine) store_.Failed(error);
    return backoff_.After(error, clock_.Now());
  }
}

std::jthread StartReflecting(Cluster& cluster, Collection collection, Store& store) {
  return std::jthread([&cluster, &store, watched = std::move(collection)](const std::stop_token& stop) {
    ApiClient client(cluster, stop);
    Reflector reflector(client, Clock::Real(), watched, store);
    while (cluster.WaitToRetry(reflector.ListAndWatch(stop), stop)) {
    }
  });
}

}  // namespace nodeledger::kube
