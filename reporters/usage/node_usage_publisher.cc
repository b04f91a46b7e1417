#include "reporters/usage/node_usage_publisher.h"

#include <utility>

#include "kube/backoff.h"
#include "reporters/objects.h"
#include "reporters/usage/node_usage_wire.h"
#include "support/log.h"

namespace nodeledger {

NodeUsagePublisher::NodeUsagePublisher(kube::Cluster& cluster, std::string node_name, Duration report_interval,
                                       Duration usage_interval)
    : cluster_(cluster),
      node_name_(std::move(node_name)),
      usage_interval_(usage_interval),
      pacer_(report_interval, std::random_device()()),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void NodeUsagePublisher::Offer(const Ledger& ledger) {
  const std::lock_guard lock(mutex_);
  if (!meter_.Observe(ledger)) return;
  if (ledger.snapshot->node) node_uid_ = ledger.snapshot->node->uid;
  enforcement_ = ledger.snapshot->enforcement.mode;
  news_.Ring();
}

void NodeUsagePublisher::Write(kube::ApiClient& client, const std::string& node_uid, const NodeReport& report) const {
  const std::string object = NodeUsageJson(node_name_, node_uid, report, std::chrono::system_clock::now());
  try {
    client.MergePatch(NodeUsagePath(node_name_), object);
    return;
  } catch (const kube::ApiError& error) {
    if (error.status() != kube::kNotFound) throw;
  }
  try {
    client.Create(kNodeUsagesPath, object);
  } catch (const kube::ApiError& error) {
    throw NamingMissingCrd(error, "NodeUsage");
  }
}

void NodeUsagePublisher::Run(const std::stop_token& stop) {
  kube::ApiClient client(cluster_, stop);
  kube::Backoff backoff;
  ProblemLog log("reporting use");
  WriteStatus status;
  while (news_.Wait(stop)) {
    std::unique_lock lock(mutex_);
    NodeReport report{
        .heartbeat = pacer_.longest_gap() + usage_interval_, .pods = meter_.Readings(), .enforcement = enforcement_};
    const Instant now = std::chrono::steady_clock::now();
    if (!pacer_.IsDue(report, now)) continue;
    const std::string node_uid = node_uid_;
    lock.unlock();
    std::optional<kube::ApiError> failure;
    try {
      Write(client, node_uid, report);
      status.NoteWrite();
      status.problem.clear();
    } catch (const kube::ApiError& error) {
      status.NoteFailure(failure.emplace(error));
    }
    if (stop.stop_requested()) return;
    status_.Set(status);
    log.Report(status.problem);
    if (failure) cluster_.WaitToRetry(backoff.After(*failure), stop);
    lock.lock();
    if (failure) continue;
    meter_.ForgetEnded(report);
    pacer_.NoteWritten(std::move(report), now);
  }
}

}  // namespace nodeledger
