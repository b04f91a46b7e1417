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
  // Only the wait for an absent server is cut short: one that answers and fails gets its full rest.
  const bool was_away = !reachable_;
  const std::uint64_t before = comebacks_;
  came_back_.wait_for(lock, stop, delay, [&] { return was_away && comebacks_ != before; });
  return !stop.stop_requested();
}

}  // namespace nodeledger::kube
