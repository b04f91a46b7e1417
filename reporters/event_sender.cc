#include "reporters/event_sender.h"

#include <utility>

#include "kube/api_client.h"
#include "kube/backoff.h"
#include "support/log.h"

namespace nodeledger {

EventSender::EventSender(kube::Cluster& cluster)
    : thread_([this, &cluster](const std::stop_token& stop) { Run(cluster, stop); }) {}

void EventSender::Send(Event event) {
  inbox_.With([&event](std::vector<Event>& inbox) { inbox.push_back(std::move(event)); });
  news_.Ring();
}

void EventSender::Run(kube::Cluster& cluster, const std::stop_token& stop) {
  kube::ApiClient client(cluster, stop);
  kube::Backoff backoff;
  ProblemLog log("Events");
  EventQueue queue;
  for (bool is_behind = false; is_behind || news_.Wait(stop);) {
    for (Event& event : inbox_.With([](std::vector<Event>& inbox) { return std::exchange(inbox, {}); }))
      queue.Push(std::move(event));
    try {
      queue.Deliver(client);
      log.Report("");
      is_behind = false;
    } catch (const kube::ApiError& error) {
      if (!stop.stop_requested()) log.Report(error.what());
      is_behind = !queue.empty() && cluster.WaitToRetry(backoff.After(error), stop);
    }
  }
}

}  // namespace nodeledger
