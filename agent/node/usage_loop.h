#pragma once

#include <functional>
#include <thread>

#include "agent/node/ledgers.h"
#include "collectors/usage/usage_collector.h"

namespace nodeledger {

// Passes over the cgroups on a thread of its own, so that they and the scans never wait for one another.
class UsageLoop {
 public:
  // `on_pass` runs on that thread, once `ledgers` has the new window. The arguments must outlive it.
  UsageLoop(UsageCollector& collector, Ledgers& ledgers, Duration interval, std::function<void(Duration took)> on_pass);

 private:
  void Run(const std::stop_token& stop);

  UsageCollector& collector_;
  Ledgers& ledgers_;
  const Duration interval_;
  const std::function<void(Duration)> on_pass_;
  std::jthread thread_;
};

}  // namespace nodeledger
