#include "reporters/publishing/object_publisher.h"

#include "kube/backoff.h"
#include "support/log.h"

namespace nodeledger {

ObjectPublisher::ObjectPublisher(kube::Cluster& cluster, Reconciler& reconciler, Settings settings)
    : cluster_(cluster), reconciler_(reconciler), settings_(std::move(settings)) {
  if (settings_.watched) {
    version_.emplace(
        cluster, *settings_.watched, [](JsonView object) { return object["metadata"]["resourceVersion"].Text(); },
        [this] {
          watch_changed_ = true;
          Wake();
        });
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

WatchNews ObjectPublisher::TakeWatchNews() {
  if (!version_) return {};
  const bool has_changed = watch_changed_.exchange(false);
  const auto watch = version_->Read();
  WatchNews news{.is_failing = watch.health.error.has_value()};
  if (has_changed && watch.health.has_listed) news.version = watch.objects.empty() ? "" : *watch.objects.front();
  return news;
}

void ObjectPublisher::Run(const std::stop_token& stop) {
  kube::ApiClient client(cluster_, stop);
  kube::Backoff backoff;
  ProblemLog log(settings_.topic);
  PublishStatus status;
  Attempt([&] { reconciler_.Prepare(client); });

  for (Reconciler::Turn turn; doorbell_.Wait(stop, turn.again);) {
    std::optional<kube::ApiError> failure;
    try {
      turn = reconciler_.Reconcile(client, TakeWatchNews(), status);
      if (!turn.was_attempted) continue;
      backoff.Reset();
    } catch (const kube::ApiError& error) {
      failure = error;
    } catch (const FieldError& error) {
      failure.emplace(kube::kFirstServerError, std::string("the stored object is unreadable: ") + error.what());
    }
    if (stop.stop_requested()) return;
    if (failure) status.NoteFailure(*failure);
    status_.Set(status);
    settings_.on_status(status);
    log.Report(status.health);
    if (failure && cluster_.WaitToRetry(backoff.After(*failure), stop)) turn.again = std::chrono::steady_clock::now();
  }
}

}  // namespace nodeledger
