#include "agent/node/cap_loop.h"

#include <algorithm>
#include <utility>

#include "cgroups/cpu_max.h"
#include "reporters/enforcement/cap_text.h"
#include "reporters/publishing/objects.h"
#include "support/sleep.h"
#include "support/wall_clock.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr Duration kTimeToFinish = 2s;
constexpr Duration kTimeForLastEvents = 3s;

// 2 s by default. The lower bound makes each measurement span a few CFS periods.
Duration TickOf(Duration report_interval) { return std::clamp<Duration>(report_interval / 15, 300ms, 2s); }

void Release(const cgroups::CapStore& store, const cgroups::Mount& mount) {
  if (const std::size_t count = store.Release(mount); count > 0)
    Log(LogLevel::kInfo, "released the caps of " + std::to_string(count) + " pod(s)");
}

}  // namespace

CapLoop::CapLoop(CapSettings settings, kube::Cluster& cluster, cgroups::PodCgroups& cgroups, EventSender& events,
                 Ledgers& ledgers)
    : settings_(std::move(settings)),
      cgroups_(cgroups),
      events_(events),
      ledgers_(ledgers),
      store_(settings_.state_dir),
      enforcer_(settings_.sparing, settings_.mode == EnforcementMode::kDryRun),
      receiver_(settings_.node_name),
      budget_(cluster, {kNodeBudgetsPath, kube::FieldEquals("metadata.name", settings_.node_name)}, DecodeNodeBudget,
              [this] { doorbell_.Ring(); }),
      renewal_(cluster, {kBudgetRenewalsPath, kube::FieldEquals("metadata.name", kBudgetRenewalName)},
               DecodeBudgetRenewal, [this] { doorbell_.Ring(); }),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Result<bool> CapLoop::Receive() {
  const auto renewal = renewal_.Read();
  const auto budget = budget_.Read();
  const Instant now = steady_clock::now();
  if (budget.health.has_listed)
    receiver_.Receive(budget.objects.empty() ? IssuedBudget() : budget.objects.front()->spec.issued, now);
  // A renewal is for the stored budget, which a failing watch may not show.
  if (renewal.health.has_listed && budget.health.has_listed && !budget.health.error)
    receiver_.Renew(renewal.objects.empty() ? Renewal() : renewal.objects.front()->spec, now);
  // An API server outage after the first list is not an enforcement failure, because the budget simply expires.
  for (const auto& [kind, health] :
       {std::pair("NodeBudget", &budget.health), std::pair("BudgetRenewal", &renewal.health)}) {
    if (health->error && (health->error->IsRefusal() || !health->has_listed))
      return Failure{NamingMissingCrd(*health->error, kind).what()};
  }
  return budget.health.has_listed && renewal.health.has_listed;
}

cgroups::Mount CapLoop::Prepare() {
  cgroups::Mount mount = cgroups_.CpuMount();
  has_cgroup_v1_ = !mount.is_v2;
  if (has_cgroup_v1_)
    throw std::runtime_error(
        "this node has cgroup v1, where a lower pod quota stops containers from starting, so nothing is capped");
  if (!store_.TryLock()) throw std::runtime_error("another nodeledger enforces with " + settings_.state_dir);
  enforced_mount_.Set(mount);
  Release(store_, mount);
  return mount;
}

void CapLoop::Announce(const Enforcer::CapChange& change) {
  const char* reason = change.is_dry_run ? "CpuCapDryRun" : kCappedReason;
  const Event event{change.pod.ns,
                    {"v1", "Pod", change.pod.name, change.uid},
                    change.cap && !change.is_dry_run,
                    change.cap ? reason : kCapLiftedReason,
                    change.cap ? DescribeCap(*change.cap, change.is_dry_run) : kCapLiftedMessage,
                    WallClockNow()};
  Log(LogLevel::kInfo, change.pod.Subject() + ": " + event.message);
  events_.Send(event);
}

void CapLoop::RefreshLedger(const Budget& budget) {
  if (budget.pods.empty()) return ledger_.reset();
  const std::uint64_t version = ledgers_.version();
  if (ledger_ && version == ledger_version_) return;
  const Result<std::shared_ptr<const Ledger>> whole = Attempt([this] { return ledgers_.Build(); });
  ledger_ = whole ? *whole : nullptr;
  ledger_version_ = version;
}

void CapLoop::Tick(const cgroups::Mount& mount, const Budget& budget, const std::stop_token& stop) {
  RefreshLedger(budget);
  const Instant now = steady_clock::now();
  const Enforcer::Step step = enforcer_.Tick(
      budget, ledger_.get(), [&mount](const std::string& path) { return cgroups::ReadCpuState(mount, path); }, now);

  cgroups::StoredCaps stored{enforcer_.Saved(), enforcer_.States()};
  std::erase_if(stored.states, [](const auto& pod) { return !pod.second.cap && !pod.second.is_left_alone; });
  for (auto& [uid, state] : stored.states) state.demand.reset();
  // Save when the state has changed, and also before any write to cpu.max, in case somebody has removed the file.
  const Status saved = Attempt([&] {
    if (stored != stored_ || !step.writes.empty()) store_.Save(stored);
    stored_ = stored;
  });
  for (const Enforcer::Write& write : step.writes) {
    // Stop may have undone the caps while this tick was stuck.
    if (stop.stop_requested() && !write.is_undo) continue;
    try {
      if (!saved && !write.is_undo)
        throw std::runtime_error(saved.error() + "; nothing is capped unless it can be undone");
      cgroups::WriteCpuMax(mount, write.path, write.value);
    } catch (const std::runtime_error& error) {
      enforcer_.NoteFailure(write.uid, error.what(), now);
    }
  }
  const std::map<std::string, PodEnforcement> states = enforcer_.States();
  for (const Enforcer::CapChange& change : step.changes) {
    if (!change.cap || states.at(change.uid).cap) Announce(change);
  }
}

void CapLoop::Turn(Result<cgroups::Mount>& mount, const std::stop_token& stop) {
  const WatchedWork work("the cap loop");
  if (!mount) mount = Attempt([this] { return Prepare(); });
  const Result<bool> gets_budgets = Receive();
  if (receiver_.Expire(steady_clock::now()))
    Log(LogLevel::kWarning, "the budget expired because the aggregator did not renew it");
  if (mount) Tick(*mount, receiver_.budget(), stop);

  Status health = mount.status();
  health.Update(gets_budgets.status());
  log_.Report(health);
  ledgers_.SetEnforcement(
      {health && *gets_budgets ? settings_.mode : EnforcementMode::kOff, health, enforcer_.States()});
}

void CapLoop::Run(const std::stop_token& stop) {
  Result<cgroups::Mount> mount;
  for (Duration pause{}; Sleep(pause, stop);) {
    Turn(mount, stop);
    const bool is_idle = mount ? enforcer_.IsIdle() && receiver_.budget().pods.empty() : has_cgroup_v1_;
    pause = is_idle ? Duration() : TickOf(settings_.report_interval);
    if (is_idle) doorbell_.Wait(stop);
  }
  if (mount) {
    Tick(*mount, {}, stop);
    log_.Report(Attempt([&] { Release(store_, *mount); }));
  }
  has_finished_ = true;
  finished_.Ring();
}

void CapLoop::Stop() {
  thread_.request_stop();
  finished_.Wait({}, steady_clock::now() + kTimeToFinish);
  const std::optional<cgroups::Mount> mount = enforced_mount_.Get();
  if (!has_finished_ && mount) {
    // The loop is stuck, so undo the caps from this thread. That needs only the saved original values of cpu.max.
    const Status released = Attempt([&] { Release(cgroups::CapStore(settings_.state_dir), *mount); });
    if (!released) Log(LogLevel::kError, "caps are left: " + released.error() + "; run nodeledger release");
  }
  events_.Flush(kTimeForLastEvents);
}

void ReleaseLeftCaps(const std::string& state_dir, cgroups::PodCgroups& cgroups) {
  try {
    cgroups::CapStore store(state_dir);
    if (store.Exists() && store.TryLock()) Release(store, cgroups.CpuMount());
  } catch (const std::runtime_error& error) {
    Log(LogLevel::kError,
        std::string("caps are left from an earlier run: ") + error.what() + "; run nodeledger release");
  }
}

}  // namespace nodeledger
