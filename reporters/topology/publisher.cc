#include "reporters/topology/publisher.h"

#include "kube/backoff.h"
#include "support/log.h"

namespace nodeledger {
namespace {

// Where the object may not be watched.
constexpr std::chrono::seconds kPollInterval(60);

std::string VersionShown(const std::vector<std::shared_ptr<const std::string>>& versions) {
  return versions.empty() ? "" : *versions.front();
}

}  // namespace

TopologyPublisher::TopologyPublisher(kube::Cluster& cluster, const std::string& node_name, bool shadow)
    : cluster_(cluster),
      version_(
          cluster, {kTopologiesPath, kube::FieldEquals("metadata.name", node_name)},
          [](JsonView object) { return object["metadata"]["resourceVersion"].Text(); },
          [this] {
            const std::lock_guard lock(mutex_);
            inbox_.watch_changed = true;
            news_.notify_one();
          }),
      thread_([this, shadow](const std::stop_token& stop) { Run(shadow, stop); }) {}

void TopologyPublisher::Offer(std::optional<TopologyObject> object, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  if (object == inbox_.object) return;
  inbox_.object = std::move(object);
  inbox_.cause = cause;
  inbox_.is_new = true;
  news_.notify_one();
}

TopologyPublisher::Inbox TopologyPublisher::Await(std::optional<Instant> deadline, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_news = [this] { return inbox_.is_new || inbox_.watch_changed; };
  if (deadline) {
    news_.wait_until(lock, stop, *deadline, has_news);
  } else {
    news_.wait(lock, stop, has_news);
  }
  Inbox taken = inbox_;
  inbox_.is_new = inbox_.watch_changed = false;
  return taken;
}

void TopologyPublisher::Run(bool shadow, const std::stop_token& stop) {
  kube::ApiClient client(cluster_, stop);
  TopologyKeeper keeper(client, shadow);
  kube::Backoff backoff;
  ProblemLog log("publishing");
  PublishStatus status;
  for (std::optional<Instant> deadline; !stop.stop_requested();) {
    const Inbox inbox = Await(deadline, stop);
    const auto watch = version_.Read();
    const Instant now = std::chrono::steady_clock::now();
    if (inbox.watch_changed && watch.health.has_listed) keeper.NoteVersion(VersionShown(watch.objects));
    if (watch.health.error && !inbox.is_new) keeper.Doubt();
    deadline.reset();
    if (!inbox.object || stop.stop_requested()) continue;

    std::optional<kube::ApiError> failure;
    try {
      keeper.Reconcile(*inbox.object, inbox.cause, status);
      backoff.Reset();
      deadline = keeper.yields_until();
      if (watch.health.error) deadline = std::min(deadline.value_or(Instant::max()), now + kPollInterval);
    } catch (const kube::ApiError& error) {
      failure = error;
    } catch (const FieldError& error) {
      failure.emplace(kube::kFirstServerError, std::string("the stored object is unreadable: ") + error.what());
    }
    if (stop.stop_requested()) return;
    if (failure) status.NoteFailure(*failure);
    status_.Set(status);
    log.Report(status.problem);
    if (failure && cluster_.WaitToRetry(backoff.After(*failure), stop)) deadline = now;
  }
}

}  // namespace nodeledger
