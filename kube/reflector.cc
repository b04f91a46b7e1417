#include "kube/reflector.h"

#include <utility>

#include "kube/metadata.h"

namespace nodeledger::kube {
namespace {

// A watch that ends sooner than this is a failure, so that we never reconnect in a tight loop.
constexpr std::chrono::seconds kShortestWatch(1);

}  // namespace

// resourceVersion=0 is the cheapest list for the API server, but it returns everything in one page. So use it only with
// a field selector, where the list is small.
Reflector::Reflector(Api& api, const Clock& clock, Collection collection, Store& store)
    : api_(api),
      clock_(clock),
      collection_(std::move(collection)),
      store_(store),
      version_(collection_.field_selector.empty() ? "" : "0") {}

void Reflector::List() {
  served_ = collection_;
  try {
    version_ = ListServedVersion(api_, served_, version_,
                                 {[this] { store_.BeginList(); }, [this](JsonView object) { store_.Listed(object); }});
  } catch (const ApiError& error) {
    // An API server restored from a backup rejects our resourceVersion as too new, with a 5xx. So list the newest next
    // time.
    if (error.status() >= kFirstServerError && version_ != "0") version_.clear();
    throw;
  }
  store_.EndList();
  next_ = Next::kWatch;
}

// While the API server was away, etcd may have been restored from a backup. The server would then accept a watch from
// our resourceVersion, and stay silent until its store has caught up with that number.
void Reflector::CheckStore() {
  const bool went_back = IsEarlierVersion(api_.NewestVersion(served_), version_);
  if (went_back) version_.clear();
  next_ = went_back ? Next::kList : Next::kWatch;
}

// Returns if the store asks for a new list, and throws if the watch fails.
void Reflector::Watch() {
  const auto on_open = [this] {
    watch_opened_ = clock_.Now();
    store_.Watching();
  };
  const auto on_event = [this](const std::string& type, JsonView object) {
    ++last_watch_events_;
    if (type == "DELETED") store_.Deleted(object);
    if (type == "ADDED" || type == "MODIFIED") store_.Changed(object);
    version_ = object["metadata"]["resourceVersion"].Text(version_);
  };
  const std::stop_token reconnection = store_.NextReconnection();
  while (true) {
    const Instant start = clock_.Now();
    // Even a watch without changes ends with a bookmark, so a single event still counts as silence.
    const bool expects_silence = std::exchange(last_watch_events_, 0) < 2;
    watch_opened_.reset();
    api_.Watch(served_, version_, {on_open, on_event, reconnection, expects_silence});
    if (reconnection.stop_requested()) break;
    if (last_watch_events_ == 0 && clock_.Now() - start < kShortestWatch)
      throw ApiError(kFirstServerError, "the API server ends the watch as soon as it starts");
  }
  next_ = Next::kList;
}

// Decides what to do after a failure, and returns how long to wait first.
Duration Reflector::Recover(const ApiError& error) {
  const Instant now = clock_.Now();
  const bool is_away = error.status() == kNoResponse || error.status() == kUnavailable;
  const Duration watched = now - watch_opened_.value_or(now);
  if (!collection_.replays_changes || !(is_away || error.status() == kTooManyRequests)) next_ = Next::kList;
  if (next_ == Next::kWatch && is_away) {
    // Load balancers cut connections all the time. That is a failure only if the next watch fails too.
    if (watched >= kShortestWatch) return {};
    if (!watch_opened_) next_ = Next::kCheckThenWatch;
  }
  // A 410 Gone is routine after a long watch, and the next list fixes it, so do not report it as a failure.
  if (error.status() != kGone || watched <= std::chrono::seconds(10)) store_.Failed(error);
  return backoff_.After(error, now);
}

Duration Reflector::ListAndWatch(const std::stop_token& stop) {
  watch_opened_.reset();
  try {
    if (next_ == Next::kCheckThenWatch) CheckStore();
    if (next_ == Next::kList) List();
    Watch();
    return {};
  } catch (const ApiError& error) {
    return stop.stop_requested() ? Duration() : Recover(error);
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
