#include "kube/reflector.h"

#include "kube/backoff.h"

namespace nodeledger::kube {
namespace {

using Clock = std::chrono::steady_clock;

// Throws once the watch cannot be resumed.
[[noreturn]] void Follow(ApiClient& client, const Collection& collection, Store& store, std::string& version) {
  while (true) {
    bool any_event = false;
    const auto on_event = [&](const std::string& type, JsonView object) {
      any_event = true;
      if (type == "DELETED") store.Deleted(object);
      if (type == "ADDED" || type == "MODIFIED") store.Changed(object);
      version = object["metadata"]["resourceVersion"].Text(version);
    };
    const Clock::time_point start = Clock::now();
    const std::stop_token reconnection = store.NextReconnection();
    client.Watch(collection, version, {[&store] { store.Watching(); }, on_event, reconnection});
    if (!any_event && !reconnection.stop_requested() && Clock::now() - start < std::chrono::seconds(1)) {
      throw ApiError(kFirstServerError, "the API server ends the watch as soon as it starts");
    }
  }
}

void Reflect(Cluster& cluster, const Collection& collection, Store& store, const std::stop_token& stop) {
  ApiClient client(cluster, stop);
  Backoff backoff;
  // Version 0 is the cheapest for the server, but it then sends the whole list as one page.
  std::string version = collection.field_selector.empty() ? "" : "0";
  while (true) {
    bool listed = false;
    const Clock::time_point start = Clock::now();
    try {
      version = client.List(collection, version,
                            {[&store] { store.BeginList(); }, [&store](JsonView o) { store.Listed(o); }});
      listed = true;
      store.EndList();
      Follow(client, collection, store, version);
    } catch (const ApiError& error) {
      if (stop.stop_requested()) return;
      // A server restored from a backup finds our version too new, and says so with a 5xx.
      if (!listed && error.status() >= kFirstServerError && version != "0") version.clear();
      // A version that expires under an old watch is routine: the next list mends it.
      const bool is_routine = listed && error.status() == kGone && Clock::now() - start > std::chrono::seconds(10);
      if (!is_routine) store.Failed(error);
      if (!cluster.WaitToRetry(backoff.After(error), stop)) return;
    }
  }
}

}  // namespace

std::jthread StartReflecting(Cluster& cluster, Collection collection, Store& store) {
  return std::jthread([&cluster, &store, watched = std::move(collection)](const std::stop_token& stop) {
    Reflect(cluster, watched, store, stop);
  });
}

}  // namespace nodeledger::kube
