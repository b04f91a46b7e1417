#include "agent/node/cap_loop.h"

#include <algorithm>
#include <utility>

#include "agent/connect.h"
#include "cgroups/cpu_max.h"
#include "collectors/objects/budget_decoder.h"
#include "reporters/enforcement/cap_text.h"
#include "reporters/usage/node_usage_wire.h"
#include "support/sleep.h"
#include "support/wall_clock.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Duration kTimeToFinish = 2s;

// 2 s as shipped. A window must span a few of the kernel's quota periods.
Duration TickOf(const Options& options) { return std::clamp<Duration>(options.report_interval / 15, 300ms, 2s); }

void Release(const cgroups::CapStore& store, const cgroups::Mount& mount) {
  if (const std::size_t count = store.Release(mount); count > 0)
    Log(LogLevel::kInfo, "released the caps of " + std::to_string(count) + " pod(s)");
}

}  // namespace

CapLoop::CapLoop(const Options& options, kube::Cluster& cluster, cgroups::PodCgroups& cgroups, EventSender& events,
                 Ledgers& ledgers)
    : options_(options),
      cgroups_(cgroups),
      events_(events),
      ledgers_(ledgers),
      store_(options.state_dir),
      enforcer_(SparingRulesFor(options, cluster), options.dry_run),
      budget_(cluster, {kNodeUsagesPath, kube::FieldEquals("metadata.name", options.node_name)}, DecodeBudget,
              [this] { news_.Ring(); }),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

// A budget that was there before we were may be of any age, so only its renewal counts.
Result<bool> CapLoop::Receive() {
  const auto watch = budget_.Read();
  if (watch.health.has_listed) {
    const IssuedBudget now = watch.objects.empty() ? IssuedBudget() : *watch.objects.front();
    if (std::exchange(serial_, now.serial).value_or(now.serial) != now.serial) received_ = {now, Clock::now()};
  }
  // An outage after the first list is no problem of ours: the budget then expires.
  const std::optional<kube::ApiError>& error = watch.health.error;
  if (error && (error->IsRefusal() || !watch.health.has_listed)) return Failure{error->what()};
  return watch.health.has_listed;
}

cgroups::Mount CapLoop::Prepare() {
  cgroups::Mount mount = cgroups_.CpuMount();
  if (!mount.is_v2)
    throw std::runtime_error(
        "this node has cgroup v1, where a lower pod quota stops containers from starting, so nothing is capped");
  if (!store_.TryLock()) throw std::runtime_error("another nodeledger enforces with " + options_.state_dir);
  enforced_mount_.Set(mount);
  Release(store_, mount);
  return mount;
}

void CapLoop::Announce(const Enforcer::News& news) {
  const char* reason = news.is_dry_run ? "CpuCapDryRun" : kCappedReason;
  const Event event{news.pod.ns,
                    {"v1", "Pod", news.pod.name, news.uid},
                    news.cap && !news.is_dry_run,
                    news.cap ? reason : kCapLiftedReason,
                    news.cap ? DescribeCap(*news.cap, news.is_dry_run) : kCapLiftedMessage,
                    WallClockNow()};
  Log(LogLevel::kInfo, news.pod.Subject() + ": " + event.message);
  events_.Send(event);
}

void CapLoop::RefreshLedger(const Budget& budget) {
  if (budget.pods.empty()) return ledger_.reset();
  const std::uint64_t version = ledgers_.version();
  if (ledger_ && version == ledger_version_) return;
  const Result<std::shared_ptr<const Ledger>> whole = Attempt([this] { return ledgers_.Whole(); });
  ledger_ = whole ? *whole : nullptr;
  ledger_version_ = version;
}

void CapLoop::Tick(const cgroups::Mount& mount, const Budget& budget, const std::stop_token& stop) {
  RefreshLedger(budget);
  const Instant now = Clock::now();
  const Enforcer::Step step = enforcer_.Tick(
      budget, ledger_.get(), [&mount](const std::string& path) { return cgroups::ReadCpuState(mount, path); }, now);

  cgroups::StoredCaps stored{enforcer_.Saved(), enforcer_.States()};
  std::erase_if(stored.states, [](const auto& pod) { return !pod.second.cap && !pod.second.is_left_alone; });
  for (auto& [uid, state] : stored.states) state.demand.reset();
  // Before every write too, in case somebody has removed the file.
  const std::string unsaved = FailureOf([&] {
    if (stored != stored_ || !step.writes.empty()) store_.Save(stored);
    stored_ = stored;
  });
  for (const Enforcer::Write& write : step.writes) {
    // Stop may have undone the caps while this tick was stuck.
    if (stop.stop_requested() && !write.is_undo) continue;
    try {
      if (!unsaved.empty() && !write.is_undo)
        throw std::runtime_error(unsaved + "; nothing is capped unless it can be undone");
      cgroups::WriteCpuMax(mount, write.path, write.value);
    } catch (const std::runtime_error& error) {
      enforcer_.NoteFailure(write.uid, error.what(), now);
    }
  }
  const std::map<std::string, PodEnforcement> states = enforcer_.States();
  for (const Enforcer::News& news : step.news) {
    if (!news.cap || states.at(news.uid).cap) Announce(news);
  }
}

void CapLoop::Turn(Result<cgroups::Mount>& mount, const std::stop_token& stop) {
  const WatchedWork work("the cap loop");
  if (!mount) mount = Attempt([this] { return Prepare(); });
  const Result<bool> gets_budgets = Receive();
  const bool is_alive = Clock::now() - received_.when < received_.issued.lifetime;
  if (!is_alive && !received_.issued.budget.pods.empty())
    Log(LogLevel::kWarning, "the budget has expired without a word from the aggregator");
  if (!is_alive) received_ = {};
  if (mount) Tick(*mount, received_.issued.budget, stop);

  const std::string& problem = mount ? gets_budgets.error() : mount.error();
  log_.Report(problem);
  const bool is_enforcing = problem.empty() && *gets_budgets;
  ledgers_.SetEnforcement(
      {is_enforcing ? options_.CpuEnforcement() : EnforcementMode::kOff, problem, enforcer_.States()});
}

void CapLoop::Run(const std::stop_token& stop) {
  Result<cgroups::Mount> mount;
  for (Duration pause{}; Sleep(pause, stop);) {
    Turn(mount, stop);
    const bool is_idle = mount && enforcer_.IsIdle() && received_.issued.budget.pods.empty();
    pause = is_idle ? Duration() : TickOf(options_);
    if (is_idle) news_.Wait(stop);
  }
  if (mount) {
    Tick(*mount, {}, stop);
    log_.Report(FailureOf([&] { Release(store_, *mount); }));
  }
  has_finished_ = true;
  finished_.Ring();
}

void CapLoop::Stop() {
  thread_.request_stop();
  finished_.Wait({}, Clock::now() + kTimeToFinish);
  const std::optional<cgroups::Mount> mount = enforced_mount_.Get();
  if (has_finished_ || !mount) return;
  // The saved originals are all that this takes.
  const std::string problem = FailureOf([&] { Release(cgroups::CapStore(options_.state_dir), *mount); });
  if (!problem.empty()) Log(LogLevel::kError, "caps are left: " + problem + "; run nodeledger release");
}

void ReleaseLeftCaps(const Options& options, cgroups::PodCgroups& cgroups) {
  try {
    cgroups::CapStore store(options.state_dir);
    if (store.Exists() && store.TryLock()) Release(store, cgroups.CpuMount());
  } catch (const std::runtime_error& error) {
    Log(LogLevel::kError,
        std::string("caps are left from an earlier run: ") + error.what() + "; run nodeledger release");
  }
}

}  // namespace nodeledger
