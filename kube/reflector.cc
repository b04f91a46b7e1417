#include "kube/reflector.h"

#include <utility>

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
    // time. That list is costly, so a server that is only unavailable is not asked for it.
    if (error.status() >= kFirstServerError && error.status() != kUnavailable && version_ != "0") version_.clear();
    throw;
  }
  store_.EndList();
  last_change_.reset();
  next_ = Next::kWatch;
}

// While the API server was away, etcd may have been restored from a backup. Version numbers cannot show that, because
// the restored store gives the same numbers to other changes. So resume only if the server replays our last change.
void Reflector::CheckHistory() {
  bool is_replayed = false;
  if (last_change_) {
    std::stop_source answered;
    const auto on_event = [&](const std::string& /*type*/, JsonView object) {
      if (answered.request_stop()) is_replayed = object.Digest() == last_change_->digest;
    };
    api_.Watch(served_, last_change_->version_before,
               {[] {}, on_event, answered.get_token(), WatchHandler::Length::kReplayOnly});
  }
  // The last change may be older than the backup. Then a later bookmark would skip changes of the restored store.
  if (is_replayed) version_ = last_change_->version;
  next_ = is_replayed ? Next::kWatch : Next::kList;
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
    std::string before = std::exchange(version_, object["metadata"]["resourceVersion"].Text(version_));
    if (type != "BOOKMARK") last_change_ = {std::move(before), version_, object.Digest()};
  };
  const std::stop_token reconnection = store_.NextReconnection();
  while (true) {
    const Instant start = clock_.Now();
    // Even a watch without changes ends with a bookmark, so a single event still counts as silence.
    const bool was_silent = std::exchange(last_watch_events_, 0) < 2;
    const auto length = was_silent ? WatchHandler::Length::kShort : WatchHandler::Length::kLong;
    watch_opened_.reset();
    api_.Watch(served_, version_, {on_open, on_event, reconnection, length});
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
    if (next_ == Next::kCheckThenWatch) CheckHistory();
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
