#include "agent/node/usage_loop.h"

#include "support/heap.h"
#include "support/log.h"
#include "support/sleep.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

// The first window is short, so that CPU rates are available soon after the start.
constexpr Duration kFirstWindow = std::chrono::seconds(2);

// Most passes only check that an idle cgroup is still idle. Reading all its files takes the kernel four times as long.
constexpr int kPassesPerFullOne = 6;

}  // namespace

UsageLoop::UsageLoop(UsageCollector& collector, KernelReader& kernel, Ledgers& ledgers, Duration interval,
                     std::function<void(Duration)> on_pass)
    : collector_(collector),
      kernel_(kernel),
      ledgers_(ledgers),
      interval_(interval),
      on_pass_(std::move(on_pass)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void UsageLoop::Run(const std::stop_token& stop) {
  std::shared_ptr<const CgroupPass> earlier;
  ProblemLog log("measuring");
  std::weak_ptr<const ZoneLedger> last_scanned;
  int passes_to_full = 1;
  Duration pause{};
  while (Sleep(pause, stop)) {
    const WatchedWork work("a pass over the cgroups");
    const Instant start = std::chrono::steady_clock::now();
    const std::shared_ptr<const ZoneLedger> scanned = ledgers_.LastScan();
    // Read everything after a new scan, because the kubelet changes limits and cpusets when pods change. Do the same
    // after a new pod finding, which must never rest on an old reading.
    const bool is_full = --passes_to_full == 0 || scanned != last_scanned.lock() || ledgers_.HasNewPodFinding();
    if (is_full) passes_to_full = kPassesPerFullOne;
    last_scanned = scanned;
    const Result<UsageWindow> window = Attempt([&] {
      const Result<PodList> pods = scanned ? scanned->snapshot->pods : Result<PodList>();
      const auto reading = is_full ? cgroups::IdleReading::kOutsideChanges : cgroups::IdleReading::kNothing;
      return UsageWindow{earlier, collector_.Pass(pods, stop, earlier.get(), reading)};
    });
    pause = window && !earlier ? std::min(interval_, kFirstWindow) : interval_;
    earlier = window ? window->later : nullptr;
    static const Result<Topology> kUnknown;
    ledgers_.SetUsage(window, kernel_.Read(scanned ? scanned->snapshot->topology : kUnknown, ledgers_.KernelRequest(),
                                           std::chrono::steady_clock::now()));
    log.Report(Attempt([&] { on_pass_(std::chrono::steady_clock::now() - start); }));
    TrimHeap();
  }
}

}  // namespace nodeledger
