#include "kube/cluster.h"

namespace nodeledger::kube {

void Cluster::NoteReachable(bool reachable) {
  const std::lock_guard lock(mutex_);
  if (reachable && !reachable_) {
    ++comebacks_;
    came_back_.notify_all();
  }
  reachable_ = reachable;
}

bool Cluster::WaitToRetry(std::chrono::nanoseconds delay, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  // Wake early only if the server was unreachable. A server that answers with errors gets the full backoff.
  const bool was_away = !reachable_;
  const std::uint64_t before = comebacks_;
  came_back_.wait_for(lock, stop, delay, [&] { return was_away && comebacks_ != before; });
  return !stop.stop_requested();
}

}  // namespace nodeledger::kube
