#include "accounting/zones/publishing.h"

#include <algorithm>

namespace nodeledger {
namespace {

constexpr std::chrono::milliseconds kLongestTear(250);

// Only the Node shows that a device plugin has died. It does not change if it has yet to show that the plugin is back.
bool CouldLoseDevicesUnseen(const Snapshot& snapshot) {
  if (!snapshot.kubelet.pod_resources) return false;
  const Devices& healthy = snapshot.kubelet.pod_resources->allocatable->devices;
  if (!snapshot.node) return !healthy.empty();
  return std::ranges::any_of(snapshot.node->allocatable, [&healthy](const ResourceList::Entry& shown) {
    const auto first = healthy.lower_bound({shown.name, ""});
    return shown.amount.IsZero() && first != healthy.end() && first->first.resource == shown.name;
  });
}

}  // namespace

Status CheckPublishable(const ZoneLedger& ledger, bool awaits_config, const CacheStatus& objects) {
  Status status = ledger.soundness;
  if (awaits_config) status.Update(ledger.snapshot->kubelet.config.status());
  status.Update(objects.health);
  if (!objects.is_current) status.Update(Failure{"waiting for the API server"});
  status.Update(objects.connection);
  return status;
}

bool IsBetweenWrites(const ZoneLedger& ledger) {
  const std::optional<Instant> since = ledger.holdings.history.torn_since;
  return since && ledger.snapshot->taken - *since < kLongestTear;
}

bool NeedsPolling(const ZoneLedger& ledger) {
  // Fixing a checkpoint's permissions, or the disk, causes no file event.
  const bool has_unreadable_checkpoint =
      std::ranges::count(ledger.findings, "checkpoint-unreadable", &Finding::code) != 0;
  const KubeletState& kubelet = ledger.snapshot->kubelet;
  return !ledger.snapshot->pods || !kubelet.config || !kubelet.config_source || has_unreadable_checkpoint ||
         CouldLoseDevicesUnseen(*ledger.snapshot);
}

}  // namespace nodeledger
