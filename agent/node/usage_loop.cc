#include "agent/node/usage_loop.h"

#include "support/sleep.h"

namespace nodeledger {
namespace {

// So that there are rates soon after the start.
constexpr Duration kFirstWindow = std::chrono::seconds(2);

}  // namespace

UsageLoop::UsageLoop(UsageCollector& collector, Duration interval, std::function<Result<PodList>()> pods,
                     std::function<void()> on_pass)
    : collector_(collector),
      interval_(interval),
      pods_(std::move(pods)),
      on_pass_(std::move(on_pass)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void UsageLoop::Run(const std::stop_token& stop) {
  std::shared_ptr<const CgroupPass> earlier;
  Duration pause{};
  while (Sleep(pause, stop)) {
    const Instant start = std::chrono::steady_clock::now();
    const Result<UsageWindow> window = Attempt([&] { return UsageWindow{earlier, collector_.Pass(pods_(), stop)}; });
    pause = window && !earlier ? std::min(interval_, kFirstWindow) : interval_;
    earlier = window ? window->later : nullptr;
    latest_.Set({window, std::chrono::steady_clock::now() - start});
    on_pass_();
  }
}

}  // namespace nodeledger
