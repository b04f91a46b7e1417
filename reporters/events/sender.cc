#include "reporters/events/sender.h"

#include <utility>

#include "kube/api_client.h"
#include "kube/backoff.h"
#include "support/log.h"

namespace nodeledger {

EventSender::EventSender(kube::Cluster& cluster)
    : thread_([this, &cluster](const std::stop_token& stop) { Run(cluster, stop); }) {}

void EventSender::Send(Event event) {
  ++sent_;
  inbox_.With([&event](std::vector<Event>& inbox) { inbox.push_back(std::move(event)); });
  doorbell_.Ring();
}

void EventSender::Flush(Duration timeout) {
  const Instant deadline = std::chrono::steady_clock::now() + timeout;
  while (settled_ != sent_ && std::chrono::steady_clock::now() < deadline) progress_.Wait({}, deadline);
}

void EventSender::Run(kube::Cluster& cluster, const std::stop_token& stop) {
  kube::ApiClient client(cluster, stop);
  kube::Backoff backoff;
  ProblemLog log("Events");
  EventQueue queue;
  std::uint64_t taken = 0;
  for (bool is_behind = false; is_behind || doorbell_.Wait(stop);) {
    for (Event& event : inbox_.With([](std::vector<Event>& inbox) { return std::exchange(inbox, {}); })) {
      queue.Push(std::move(event));
      ++taken;
    }
    try {
      queue.Deliver(client);
      log.Report({});
      is_behind = false;
    } catch (const kube::ApiError& error) {
      ++failures_;
      if (!stop.stop_requested()) log.Report(Failure{error.what()});
      is_behind = !queue.empty() && cluster.WaitToRetry(backoff.After(error), stop);
    }
    if (queue.empty()) settled_ = taken;
    progress_.Ring();
  }
}

}  // namespace nodeledger
