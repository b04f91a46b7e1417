#pragma once

#include <array>
#include <thread>

#include "kube/api_client.h"
#include "reporters/writing/write_queue.h"
#include "support/doorbell.h"

namespace nodeledger {

// The threads that send a WriteQueue's writes, each on a connection of its own.
class Writers {
 public:
  // `cluster` and `queue` must outlive the Writers.
  Writers(kube::Cluster& cluster, WriteQueue& queue, const kube::RetryPolicy& policy);

  // Call after each round that has queued a write.
  void Wake();

 private:
  struct Writer {
    Doorbell doorbell;
    std::jthread thread;
  };

  std::array<Writer, 8> writers_;
};

}  // namespace nodeledger
