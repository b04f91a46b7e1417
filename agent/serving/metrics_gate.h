#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "agent/serving/access_cache.h"
#include "agent/serving/http_message.h"
#include "kube/cluster.h"
#include "support/doorbell.h"

namespace nodeledger {

// Admits the clients whose bearer token may get /metrics, according to a TokenReview and a SubjectAccessReview. Reviews
// run on their own thread and at a limited rate, so that made-up tokens burden neither the probes nor the API server.
// Thread-safe.
class MetricsGate {
 public:
  // `refusal` is the reply to send to a rejected client, or nullopt if the client is admitted.
  using OnVerdict = std::function<void(std::optional<ServedReply> refusal)>;

  // `cluster` must outlive the gate.
  explicit MetricsGate(kube::Cluster& cluster);

  // `on_verdict` runs at once if the answer is known, and else on the gate's thread.
  void Check(const ServedRequest& request, const OnVerdict& on_verdict);

 private:
  struct Review {
    std::string digest;
    std::string token;
    std::string client;
    std::vector<OnVerdict> waiting;
  };

  // Returns false if too many reviews or requests are waiting. The caller must hold mutex_.
  bool Enqueue(const std::string& digest, const ServedRequest& request, const OnVerdict& on_verdict);
  void Run(kube::Cluster& cluster, const std::stop_token& stop);

  std::mutex mutex_;  // guards cache_ and reviews_
  AccessCache cache_;
  std::deque<Review> reviews_;  // the first may be under way
  Doorbell doorbell_;
  std::jthread thread_;
};

}  // namespace nodeledger
