#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>

#include "kube/credentials.h"

namespace nodeledger::kube {

// What all clients of one API server share. Thread-safe.
class Cluster {
 public:
  explicit Cluster(ClusterConfig config) : own_namespace_(OwnNamespace(config)), credentials_(std::move(config)) {}

  // See OwnNamespace. It stays as it was at the start.
  [[nodiscard]] const std::string& own_namespace() const { return own_namespace_; }
  Credentials& credentials() { return credentials_; }

  // Clients tell it whether each request got any response.
  void NoteReachable(bool reachable);

  // Sleeps, but wakes as soon as another client finds that the server is back. False if a stop was requested.
  bool WaitToRetry(std::chrono::nanoseconds delay, const std::stop_token& stop);

 private:
  const std::string own_namespace_;
  Credentials credentials_;
  std::mutex mutex_;  // guards all below
  std::condition_variable_any came_back_;
  bool reachable_ = true;
  std::uint64_t comebacks_ = 0;
};

}  // namespace nodeledger::kube
