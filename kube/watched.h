#pragma once

#include <thread>

#include "kube/cache.h"

namespace nodeledger::kube {

// A Cache that a thread of its own keeps current. Thread-safe.
template <typename T>
class Watched {
 public:
  Watched(Cluster& cluster, Collection collection, std::function<T(JsonView)> decode, std::function<void()> on_change)
      : cache_(std::move(decode), std::move(on_change)),
        thread_(StartReflecting(cluster, std::move(collection), cache_)) {}

  [[nodiscard]] auto Read() const { return cache_.Read(); }

  void Reconnect() { cache_.Reconnect(); }

 private:
  Cache<T> cache_;
  std::jthread thread_;
};

}  // namespace nodeledger::kube
