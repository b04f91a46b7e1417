#include "reporters/usage/node_usage_output.h"

#include <mutex>
#include <utility>

#include "accounting/signals/node_meter.h"
#include "accounting/signals/report_pacer.h"
#include "reporters/enforcement/uninstall.h"
#include "reporters/publishing/object_publisher.h"
#include "reporters/publishing/objects.h"
#include "reporters/usage/node_usage_wire.h"

namespace nodeledger {
namespace {

// A report carries no resourceVersion, because the aggregator's writes to the status would cause conflicts.
// The NodeUsage is not watched or repaired either: the next report replaces whatever is there.
class NodeUsageReconciler final : public Reconciler {
 public:
  explicit NodeUsageReconciler(const OutputSettings& settings)
      : settings_(settings), pacer_(settings.report_interval, std::random_device()()) {}

  // Any thread may call it. True if the ledger has a new measurement.
  bool Observe(const Ledger& ledger) {
    const std::lock_guard lock(mutex_);
    if (!meter_.Observe(ledger)) return false;
    if (ledger.snapshot().node) node_uid_ = ledger.snapshot().node->uid;
    enforcement_ = ledger.measurements->enforcement.mode;
    return has_new_measurement_ = true;
  }

  Turn Reconcile(kube::Api& api, const WatchNews& /*watch*/, PublishStatus& status) override {
    std::unique_lock lock(mutex_);
    if (!std::exchange(has_new_measurement_, false)) return {};
    NodeReport report{.heartbeat = pacer_.longest_gap() + settings_.usage_interval,
                      .pods = meter_.Readings(),
                      .enforcement = enforcement_};
    const Instant now = std::chrono::steady_clock::now();
    if (!pacer_.IsDue(report, now)) return {};
    const std::string node_uid = node_uid_;
    lock.unlock();

    Write(api, NodeUsageJson(settings_.node_name, node_uid, report, std::chrono::system_clock::now()));
    status.NoteWrite();
    status.health = {};

    lock.lock();
    meter_.ForgetEnded(report);
    pacer_.NoteWritten(std::move(report), now);
    return {.was_attempted = true};
  }

 private:
  void Write(kube::Api& api, const std::string& object) const {
    try {
      api.MergePatch(NodeUsagePath(settings_.node_name), object);
      return;
    } catch (const kube::ApiError& error) {
      if (error.status() != kube::kNotFound) throw;
    }
    CreateObject(api, "NodeUsage", kNodeUsagesPath, object);
  }

  const OutputSettings& settings_;
  ReportPacer pacer_;  // the publisher's thread alone uses it
  std::mutex mutex_;   // guards all below
  NodeMeter meter_;
  std::string node_uid_;
  EnforcementMode enforcement_ = EnforcementMode::kOff;
  bool has_new_measurement_ = false;
};

class NodeUsageOutput final : public NodeOutput {
 public:
  explicit NodeUsageOutput(const OutputContext& context)
      : reconciler_(context.settings), publisher_(*context.cluster, reconciler_, {.topic = "reporting use"}) {}

  void OnUsage(const Ledger& ledger) override {
    if (reconciler_.Observe(ledger)) publisher_.Wake();
  }

  void AddMetrics(Exposition& out) const override {
    AddWrites("node_usage", "the NodeUsage", publisher_.status(), out);
  }

 private:
  NodeUsageReconciler reconciler_;
  ObjectPublisher publisher_;
};

bool AreCapsUndone(Withdrawer& withdrawer) {
  const Withdrawal& request = withdrawer.request();
  if (request.await_release == Duration()) return true;
  const std::set<std::string> pending = AwaitRelease(withdrawer.api(), request.own_namespace, request.await_release);
  for (const std::string& node : pending)
    request.on_failure("caps may be left on node " + node + ": its release pod has not succeeded yet");
  if (pending.empty()) withdrawer.Try([&] { AnnounceLiftedCaps(withdrawer.api()); });
  return pending.empty();
}

}  // namespace

std::unique_ptr<NodeOutput> MakeNodeUsageOutput(const OutputContext& context) {
  const bool is_wanted = context.settings.MayWrite() && context.settings.usage_interval != Duration();
  return is_wanted && context.cluster != nullptr ? std::make_unique<NodeUsageOutput>(context) : nullptr;
}

void WithdrawNodeUsages(Withdrawer& withdrawer) {
  // The NodeUsages say which nodes may have caps. Keep them until the caps are undone, because a retry needs them.
  if (withdrawer.request().node_name.empty() && !AreCapsUndone(withdrawer)) return;
  withdrawer.DeleteObjectsOfNodes("NodeUsage", kNodeUsagesPath);
}

}  // namespace nodeledger
