#include "reporters/usage/node_reporter.h"

#include <fmt/format.h>

#include <utility>

#include "kube/api.h"
#include "reporters/enforcement/budget_wire.h"
#include "reporters/publishing/objects.h"
#include "reporters/totals/meter_wire.h"
#include "reporters/usage/node_usage_wire.h"

namespace nodeledger {

NodeReporter::NodeReporter(Settings settings)
    : settings_(std::move(settings)),
      writer_(fmt::format("{:08x}", settings_.run)),
      pacer_(settings_.report_interval, settings_.run),
      meter_(settings_.meter) {}

bool NodeReporter::Observe(const MeterPass& pass, EnforcementMode enforcement, const std::string& node_uid) {
  const std::lock_guard lock(mutex_);
  if (!meter_.Observe(pass)) return false;
  if (!node_uid.empty()) node_uid_ = node_uid;
  enforcement_ = enforcement;
  is_judged_ = is_reported_ = false;
  return has_rates_ = pass.has_rates;
}

void NodeReporter::CatchUp(kube::Api& api) {
  if (version_) return;
  const std::optional<JsonDocument> stored = kube::FindObject(api, kube::ObjectPath(kNodeUsagesPath, settings_.node));
  version_ = stored ? stored->root()["metadata"]["resourceVersion"].Text() : "";
  const Status resumed = Attempt([&] {
    const JsonView meter = stored ? stored->root()["spec"]["meter"] : JsonView::Absent();
    if (!meter) return;
    MeterState state = DecodeMeter(meter);
    // An older state than ours comes from a restored etcd.
    if (state.open.to <= stored_until_) return;
    stored_until_ = state.open.to;
    if (meter["writer"].Text() == writer_) return;
    const std::lock_guard lock(mutex_);
    meter_.Resume(std::move(state));
    has_rates_ = false;
  });
  if (!resumed)
    Log(LogLevel::kWarning, "counting from now, because the NodeUsage's meter is unreadable: " + resumed.error());
}

void NodeReporter::ReadNodeBudget(kube::Api& api) {
  NodeBudget::Spec told;
  Status status;
  try {
    const JsonDocument budget = api.Get(kube::ObjectPath(kNodeBudgetsPath, settings_.node));
    told = DecodeNodeBudget(budget.root()).spec;
  } catch (const kube::ApiError& error) {
    if (!error.IsRefusal()) throw;
    // Without it our batches are never acknowledged, but use is still reported.
    if (error.status() != kube::kNotFound) status = Failure{error.what()};
  }
  budget_log_.Report(status);
  routine_period_ = told.routine_period;
  pacer_.SetRoutinePeriod(routine_period_);
  const std::lock_guard lock(mutex_);
  if (told.counted_until) meter_.Acknowledge(*told.counted_until);
}

NodeReport NodeReporter::CurrentReport() {
  constexpr Duration kLongestHeartbeat = std::chrono::hours(1);
  NodeReport report = meter_.Readings();
  report.heartbeat = std::min(pacer_.longest_gap() + settings_.meter.usage_interval, kLongestHeartbeat);
  report.enforcement = enforcement_;
  return report;
}

bool NodeReporter::Report(kube::Api& api, Instant now, bool may_create) {
  for (bool is_retry = false;; is_retry = true) {
    CatchUp(api);
    std::unique_lock lock(mutex_);
    if (!has_rates_ || (!may_create && version_ == "")) return false;
    NodeReport report = CurrentReport();
    const MeterState state = meter_.Seal();
    const std::optional<Owner> owner =
        node_uid_.empty() ? std::nullopt : std::optional(Owner{"v1", "Node", settings_.node, node_uid_});
    is_reported_ = true;
    lock.unlock();

    const SpecWrite write =
        SpecWrite::Of("NodeUsage", kNodeUsagesPath, settings_.node, std::exchange(version_, {}).value(),
                      NodeUsageSpec(report, state, writer_, std::chrono::system_clock::now()), owner);
    try {
      const JsonDocument reply = write.SendTo(api);
      version_ = reply.root()["metadata"]["resourceVersion"].Text();
    } catch (const kube::ApiError& error) {
      const bool was_overtaken =
          error.status() == kube::kConflict || (error.status() == kube::kNotFound && !write.version.empty());
      if (is_retry || !was_overtaken) throw;
      continue;
    }
    stored_until_ = state.open.to;
    pacer_.NoteWritten(std::move(report), now);
    return true;
  }
}

bool NodeReporter::ReportIfDue(kube::Api& api, Instant now) {
  CatchUp(api);
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(is_judged_, true) || !has_rates_ || !pacer_.IsDue(CurrentReport(), now)) return false;
  }
  ReadNodeBudget(api);
  return Report(api, now, true);
}

void NodeReporter::HandOver(kube::Api& api, Instant now) {
  {
    const std::lock_guard lock(mutex_);
    if (is_reported_ || !version_) return;
  }
  ReadNodeBudget(api);
  Report(api, now, false);
}

}  // namespace nodeledger
