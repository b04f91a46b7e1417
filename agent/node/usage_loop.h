#pragma once

#include <functional>
#include <thread>

#include "collectors/usage/usage_collector.h"
#include "support/guarded.h"

namespace nodeledger {

// Passes over the cgroups on a thread of its own, so that neither they nor the kubelet's stats delay a scan.
class UsageLoop {
 public:
  struct Latest {
    Result<UsageWindow> window = Failure{"not measured yet"};
    Duration pass_took{};
  };

  // Both functions run on the loop's thread. `on_pass` is told of each new window.
  UsageLoop(UsageCollector& collector, Duration interval, std::function<Result<PodList>()> pods,
            std::function<void()> on_pass);

  [[nodiscard]] Latest latest() const { return latest_.Get(); }

 private:
  void Run(const std::stop_token& stop);

  UsageCollector& collector_;
  const Duration interval_;
  const std::function<Result<PodList>()> pods_;
  const std::function<void()> on_pass_;
  Guarded<Latest> latest_;
  std::jthread thread_;
};

}  // namespace nodeledger
