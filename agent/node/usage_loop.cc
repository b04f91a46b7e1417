#include "agent/node/usage_loop.h"

#include "support/heap.h"
#include "support/log.h"
#include "support/sleep.h"

namespace nodeledger {
namespace {

// So that there are rates soon after the start.
constexpr Duration kFirstWindow = std::chrono::seconds(2);

}  // namespace

UsageLoop::UsageLoop(UsageCollector& collector, Ledgers& ledgers, Duration interval,
                     std::function<void(Duration)> on_pass)
    : collector_(collector),
      ledgers_(ledgers),
      interval_(interval),
      on_pass_(std::move(on_pass)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void UsageLoop::Run(const std::stop_token& stop) {
  std::shared_ptr<const CgroupPass> earlier;
  ProblemLog log("measuring");
  Duration pause{};
  while (Sleep(pause, stop)) {
    const Instant start = std::chrono::steady_clock::now();
    const Result<UsageWindow> window = Attempt([&] {
      const std::shared_ptr<const Ledger> scanned = ledgers_.Scanned();
      return UsageWindow{earlier, collector_.Pass(scanned ? scanned->snapshot->pods : Result<PodList>(), stop)};
    });
    pause = window && !earlier ? std::min(interval_, kFirstWindow) : interval_;
    earlier = window ? window->later : nullptr;
    ledgers_.SetUsage(window);
    log.Report(Attempt([&] { return on_pass_(std::chrono::steady_clock::now() - start), true; }).error());
    TrimHeap();
  }
}

}  // namespace nodeledger
