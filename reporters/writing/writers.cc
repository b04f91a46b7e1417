#include "reporters/writing/writers.h"

namespace nodeledger {

Writers::Writers(kube::Cluster& cluster, WriteQueue& queue, const kube::RetryPolicy& policy) {
  for (Writer& writer : writers_) {
    writer.thread = std::jthread([&cluster, &queue, policy, &doorbell = writer.doorbell](const std::stop_token& stop) {
      kube::ApiClient client(cluster, stop, policy);
      for (std::optional<Instant> again; doorbell.Wait(stop, again);) again = queue.SendNext(client, Clock::Real());
    });
  }
}

void Writers::Wake() {
  for (Writer& writer : writers_) writer.doorbell.Ring();
}

}  // namespace nodeledger
