#include "reporters/topology/publisher.h"

#include "kube/backoff.h"
#include "support/log.h"

namespace nodeledger {
namespace {

// The object is read this often, since a watch can be forbidden, and stays silent after etcd is restored.
constexpr std::chrono::seconds kPollInterval(60);

std::string VersionShown(const std::vector<std::shared_ptr<const std::string>>& versions) {
  return versions.empty() ? "" : *versions.front();
}

}  // namespace

TopologyPublisher::TopologyPublisher(kube::Cluster& cluster, const std::string& node_name, KeeperSettings settings,
                                     std::function<void(const PublishStatus&)> on_status)
    : cluster_(cluster),
      on_status_(std::move(on_status)),
      version_(
          cluster, {kTopologiesPath, kube::FieldEquals("metadata.name", node_name)},
          [](JsonView object) { return object["metadata"]["resourceVersion"].Text(); },
          [this] {
            inbox_.With([](Inbox& inbox) { inbox.watch_changed = true; });
            news_.Ring();
          }),
      thread_([this, node_name, settings](const std::stop_token& stop) { Run(node_name, settings, stop); }) {}

void TopologyPublisher::Offer(std::optional<TopologyObject> object, const Occasion& occasion) {
  const bool is_new = inbox_.With([&](Inbox& inbox) {
    if (inbox.object ? object == *inbox.object : !object) return false;
    inbox = {object ? std::make_shared<const TopologyObject>(*std::move(object)) : nullptr, occasion, true,
             inbox.watch_changed};
    return true;
  });
  if (is_new) news_.Ring();
}

TopologyPublisher::Inbox TopologyPublisher::TakeInbox() {
  return inbox_.With([](Inbox& inbox) {
    Inbox taken = inbox;
    inbox.is_new = inbox.watch_changed = false;
    return taken;
  });
}

void TopologyPublisher::Run(const std::string& node_name, KeeperSettings settings, const std::stop_token& stop) {
  kube::ApiClient client(cluster_, stop);
  TopologyKeeper keeper(client, settings);
  kube::Backoff backoff;
  ProblemLog log("publishing");
  PublishStatus status;
  // While the first scan runs. A failure will show again with the first write.
  FailureOf([&] { keeper.Refresh(node_name); });
  Instant next_poll = std::chrono::steady_clock::now() + kPollInterval;
  for (std::optional<Instant> deadline; news_.Wait(stop, deadline);) {
    const Inbox inbox = TakeInbox();
    const auto watch = version_.Read();
    const Instant now = std::chrono::steady_clock::now();
    if (inbox.watch_changed && watch.health.has_listed) keeper.NoteVersion(VersionShown(watch.objects));
    if (now >= next_poll || (watch.health.error && !inbox.is_new)) keeper.Doubt();
    if (now >= next_poll || inbox.is_new)
      next_poll = now + kPollInterval;  // a write names the version, so it checks too
    deadline.reset();
    if (!inbox.object) continue;

    std::optional<kube::ApiError> failure;
    try {
      keeper.Reconcile(inbox.object, inbox.occasion, status);
      backoff.Reset();
      deadline = std::min(keeper.yields_until().value_or(Instant::max()), next_poll);
    } catch (const kube::ApiError& error) {
      failure = error;
    } catch (const FieldError& error) {
      failure.emplace(kube::kFirstServerError, std::string("the stored object is unreadable: ") + error.what());
    }
    if (stop.stop_requested()) return;
    if (failure) status.NoteFailure(*failure);
    status_.Set(status);
    on_status_(status);
    log.Report(status.problem);
    if (failure && cluster_.WaitToRetry(backoff.After(*failure), stop)) deadline = now;
  }
}

}  // namespace nodeledger
