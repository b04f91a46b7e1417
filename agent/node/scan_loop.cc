#include "agent/node/scan_loop.h"

#include <algorithm>

#include "accounting/kubelet/implied_list.h"
#include "support/sleep.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using Cause = Triggers::Cause;
using std::chrono::steady_clock;

// The hardware is polled to notice CPUs that go offline and huge page pools that are resized.
constexpr Duration kHardwarePoll = 5s;

// The kubelet pins a container's CPUs and then its memory, so a change of the CPU checkpoint is seldom the whole news.
constexpr Duration kWaitForMemory = 50ms;

PublishReason ReasonFor(Cause cause) {
  if (cause == Cause::kTimer) return {"looked again", Trigger::kTimer};
  return {cause == Cause::kObjects ? "a pod or the Node changed" : "the kubelet's state changed", Trigger::kEvent};
}

}  // namespace

// The kubelet writes each checkpoint twice for one container. The scan after the first write has often read both.
bool ScanLoop::IsOldNews(Cause cause) const {
  const bool is_checkpoint = cause == Cause::kCpuCheckpoint || cause == Cause::kMemoryCheckpoint;
  return is_checkpoint && is_settled_ && host_.HasReadLatestCheckpoints();
}

Cause ScanLoop::Await(std::optional<Instant> deadline, const Heartbeat& heartbeat, const std::stop_token& stop) {
  const Instant earliest = last_scan_ + settings_.gap;
  const bool pins_memory = last_->managers && last_->managers->memory;
  Instant memory_due = Instant::max();
  while (!stop.stop_requested()) {
    heartbeat.beat();
    const Instant now = steady_clock::now();
    const Instant next_beat = now + heartbeat.interval.value_or(kHardwarePoll);
    if (now < earliest) {
      Sleep(std::min(earliest, next_beat) - now, stop);
      continue;
    }
    if (now >= last_poll_ + kHardwarePoll) {
      const WatchedWork work("a check of the hardware");
      last_poll_ = now;
      hooks_.on_poll();
      if (host_.HardwareHasChanged()) break;
    }
    const Cause cause = triggers_.Wait(
        std::min({deadline.value_or(Instant::max()), next_beat, last_poll_ + kHardwarePoll, memory_due}), stop);
    const Instant woken = steady_clock::now();
    if (cause == Cause::kCpuCheckpoint && pins_memory) {
      memory_due = std::min(memory_due, woken + kWaitForMemory);
    } else if (cause != Cause::kTimer && !IsOldNews(cause)) {
      return cause;
    }
    if (deadline && woken >= *deadline) break;
    if (woken < memory_due) continue;
    if (!IsOldNews(Cause::kCpuCheckpoint)) return Cause::kCpuCheckpoint;
    memory_due = Instant::max();
  }
  return Cause::kTimer;
}

void ScanLoop::Report(const ScanResult& result) {
  last_scan_ = result.started;
  hooks_.on_scan(result);
}

ScanDepth ScanLoop::DepthFor(Cause cause, Instant start, const Result<PodList>& pods) const {
  // Scan everything after a minute in any case, because a steady stream of events keeps the timer from firing.
  if (cause == Cause::kTimer || cause == Cause::kKubelet || start - last_thorough_scan_ > 1min)
    return ScanDepth::kEverything;
  const bool skips_list = is_healthy_ && last_->holdings.is_list_implied && pods &&
                          HasOnlyGainedUnstartedPods(*last_->snapshot->pods, *pods);
  return skips_list ? ScanDepth::kCheckpoints : ScanDepth::kPods;
}

ScanSchedule::Outcome ScanLoop::Scan(Cause cause, Instant start, const std::stop_token& stop) {
  const auto snapshot = std::make_shared<Snapshot>(Snapshot{.node_name = settings_.node_name});
  const CacheStatus objects = hooks_.fill_objects(*snapshot);
  const ScanDepth depth = DepthFor(cause, start, snapshot->pods);
  if (depth == ScanDepth::kEverything) last_thorough_scan_ = start;
  host_.Collect(*snapshot, stop, depth);
  if (stop.stop_requested()) return {};

  const auto ledger =
      std::make_shared<const ZoneLedger>(BuildZoneLedger(snapshot, settings_.zones, last_->holdings.history));
  const Status publishable = CheckPublishable(*ledger, host_.AwaitsKubeletConfig(), objects);
  const bool is_torn = publishable && IsBetweenWrites(*ledger);
  if (!is_torn) Report({ledger, publishable, objects, ReasonFor(cause), start});
  last_ = ledger;  // only now, so that freeing the previous ledger does not delay the outputs
  if (is_torn) return {.unsettled = true};
  return {.unsettled = ledger->holdings.unsettled, .blocked = !publishable, .needs_polling = NeedsPolling(*ledger)};
}

void ScanLoop::Run(const Heartbeat& heartbeat, const std::stop_token& stop) {
  ScanSchedule schedule(settings_.interval);
  for (Cause cause = Cause::kTimer; !stop.stop_requested();) {
    std::optional<WatchedWork> work("a scan");
    const Instant start = steady_clock::now();
    const bool has_watches = triggers_.WatchFolders(cause);
    const Result<ScanSchedule::Outcome> scanned = Attempt([&] { return Scan(cause, start, stop); });
    log_.Report(scanned.status());
    if (!scanned) Report({.publishable = scanned.status(), .reason = ReasonFor(cause), .started = start});

    ScanSchedule::Outcome outcome = scanned ? *scanned : ScanSchedule::Outcome{.blocked = true};
    outcome.had_event = cause != Cause::kTimer;
    outcome.needs_polling = outcome.needs_polling || !has_watches;
    is_healthy_ = !outcome.blocked && !outcome.needs_polling;
    is_settled_ = is_healthy_ && !outcome.unsettled;
    work.reset();
    cause = Await(schedule.Next(steady_clock::now(), outcome), heartbeat, stop);
  }
}

}  // namespace nodeledger
