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

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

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
std::string CapLoop::Receive() {
  const auto watch = budget_.Read();
  if (watch.health.has_listed) {
    const IssuedBudget now = watch.objects.empty() ? IssuedBudget() : *watch.objects.front();
    if (std::exchange(serial_, now.serial).value_or(now.serial) != now.serial) received_ = {now, Clock::now()};
  }
  return watch.health.error && watch.health.error->IsRefusal() ? watch.health.error->what() : "";
}

cgroups::Mount CapLoop::Prepare() {
  cgroups::Mount mount = cgroups_.CpuMount();
  if (!mount.is_v2)
    throw std::runtime_error(
        "this node has cgroup v1, where a lower pod quota stops containers from starting, so nothing is capped");
  if (!store_.TryLock()) throw std::runtime_error("another nodeledger enforces with " + options_.state_dir);
  Release(store_, mount);
  return mount;
}

void CapLoop::Announce(const Enforcer::News& news) {
  const char* reason = news.is_dry_run ? "CpuCapDryRun" : "CpuCapped";
  const Event event{news.pod.ns,
                    {"v1", "Pod", news.pod.name, news.uid},
                    news.cap && !news.is_dry_run,
                    news.cap ? reason : "CpuCapLifted",
                    news.cap ? DescribeCap(*news.cap, news.is_dry_run) : "no quota holds its CPU back any more",
                    WallClockNow()};
  Log(LogLevel::kInfo, news.pod.Subject() + ": " + event.message);
  events_.Send(event);
}

void CapLoop::RefreshLedger(const Budget& budget) {
  if (budget.pods.empty() && enforcer_.IsIdle()) return ledger_.reset();
  const std::uint64_t version = ledgers_.version();
  if (ledger_ && version == ledger_version_) return;
  const Result<std::shared_ptr<const Ledger>> whole = Attempt([this] { return ledgers_.Whole(); });
  ledger_ = whole ? *whole : nullptr;
  ledger_version_ = version;
}

void CapLoop::Tick(const cgroups::Mount& mount, const Budget& budget) {
  RefreshLedger(budget);
  const Instant now = Clock::now();
  const Enforcer::Step step = enforcer_.Tick(
      budget, ledger_.get(), [&mount](const std::string& path) { return cgroups::ReadCpuState(mount, path); }, now);

  cgroups::StoredCaps stored{enforcer_.Saved(), enforcer_.States()};
  std::erase_if(stored.states, [](const auto& pod) { return !pod.second.cap && !pod.second.is_left_alone; });
  for (auto& [uid, state] : stored.states) state.demand.reset();
  // `nodeledger release` removes the file.
  const std::string unsaved = FailureOf([&] {
    if (stored != stored_ || !step.writes.empty()) store_.Save(stored);
    stored_ = stored;
  });
  for (const Enforcer::Write& write : step.writes) {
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
  ledgers_.SetEnforcement({options_.CpuEnforcement(), "", states});
}

void CapLoop::Run(const std::stop_token& stop) {
  Result<cgroups::Mount> mount;
  for (Duration pause{}; Sleep(pause, stop);) {
    if (!mount) mount = Attempt([this] { return Prepare(); });
    const std::string refusal = Receive();
    const bool is_alive = Clock::now() - received_.when < received_.issued.lifetime;
    if (!is_alive && !received_.issued.budget.pods.empty())
      Log(LogLevel::kWarning, "the budget has expired without a word from the aggregator");
    if (!is_alive) received_ = {};
    if (mount) Tick(*mount, received_.issued.budget);

    const std::string& problem = mount ? refusal : mount.error();
    log_.Report(problem);
    if (!problem.empty()) ledgers_.SetEnforcement({.problem = problem, .pods = enforcer_.States()});
    const bool is_idle = mount && enforcer_.IsIdle() && received_.issued.budget.pods.empty();
    pause = is_idle ? Duration() : TickOf(options_);
    if (is_idle) news_.Wait(stop);
  }

  if (!mount) return;
  Tick(*mount, {});
  log_.Report(FailureOf([&] { Release(store_, *mount); }));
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
