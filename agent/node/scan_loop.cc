#include "agent/node/scan_loop.h"

#include <algorithm>

#include "support/sleep.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using Cause = Triggers::Cause;
using std::chrono::steady_clock;

// The hardware is polled to notice CPUs that go offline and huge page pools that are resized.
constexpr Duration kHardwarePoll = 5s;

PublishReason ReasonFor(Cause cause) {
  if (cause == Cause::kTimer) return {"looked again", Trigger::kTimer};
  return {cause == Cause::kObjects ? "a pod or the Node changed" : "the kubelet's state changed", Trigger::kEvent};
}

}  // namespace

Cause ScanLoop::Await(std::optional<Instant> deadline, const Heartbeat& heartbeat, const std::stop_token& stop) {
  const Instant earliest = last_scan_ + settings_.gap;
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
    const Cause cause =
        triggers_.Wait(std::min({deadline.value_or(Instant::max()), next_beat, last_poll_ + kHardwarePoll}), stop);
    // The kubelet writes several checkpoints for one pod. The scan after the first write has often read them all.
    const bool is_old_news = cause == Cause::kCheckpoint && is_settled_ && host_.HasReadLatestCheckpoints();
    if (cause != Cause::kTimer && !is_old_news) return cause;
    if (deadline && steady_clock::now() >= *deadline) break;
  }
  return Cause::kTimer;
}

void ScanLoop::Report(const ScanResult& result) {
  last_scan_ = result.started;
  hooks_.on_scan(result);
}

ScanSchedule::Outcome ScanLoop::Scan(Cause cause, Instant start, const std::stop_token& stop) {
  const auto snapshot = std::make_shared<Snapshot>(Snapshot{.node_name = settings_.node_name});
  const CacheStatus objects = hooks_.fill_objects(*snapshot);
  // Scan thoroughly after a minute in any case, because a steady stream of events keeps the timer from firing.
  const bool thorough = cause == Cause::kTimer || cause == Cause::kKubelet || start - last_thorough_scan_ > 1min;
  if (thorough) last_thorough_scan_ = start;
  host_.Collect(*snapshot, stop, thorough);
  if (stop.stop_requested()) return {};

  const auto ledger = std::make_shared<const ZoneLedger>(BuildZoneLedger(snapshot, settings_.zones, *history_));
  const Status publishable = CheckPublishable(*ledger, host_.AwaitsKubeletConfig(), objects);
  const bool is_torn = publishable && IsBetweenWrites(*ledger);
  if (!is_torn) Report({ledger, publishable, objects, ReasonFor(cause), start});
  // The history keeps its ledger alive, so the outputs are not delayed by freeing the previous one.
  history_ = {ledger, &ledger->holdings.history};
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
    is_settled_ = !outcome.unsettled && !outcome.blocked && !outcome.needs_polling;
    work.reset();
    cause = Await(schedule.Next(steady_clock::now(), outcome), heartbeat, stop);
  }
}

}  // namespace nodeledger
