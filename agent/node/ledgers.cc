#include "agent/node/ledgers.h"

#include <algorithm>

namespace nodeledger {

void Ledgers::SetScanned(std::shared_ptr<const Ledger> ledger) {
  scanned_.Set(std::move(ledger));
  ++version_;
}

void Ledgers::SetUsage(Result<UsageWindow> window) {
  usage_.Set(std::move(window));
  ++version_;
}

std::shared_ptr<const Ledger> Ledgers::Whole() {
  const std::shared_ptr<const Ledger> scanned = Scanned();
  if (!scanned) return nullptr;
  const auto snapshot = std::make_shared<Snapshot>(*scanned->snapshot);
  snapshot->pods_with_cgroups = Attempt([this] { return cgroups_.ListUids(); });
  snapshot->enforcement = enforcement_.Get();
  return history_.With([&](History& history) {
    const std::optional<Result<UsageWindow>> usage = usage_.Get();
    snapshot->usage_wanted = usage.has_value();
    snapshot->usage = usage.value_or(Failure{"not measured yet"});
    history.holdings = scanned->history.holdings;
    auto whole = std::make_shared<const Ledger>(BuildLedger(snapshot, settings_, history));
    history = whole->history;
    return whole;
  });
}

bool Ledgers::HasFreshSuspicion() {
  const Instant since = std::chrono::steady_clock::now() - 2 * settings_.persistence;
  return history_.With([since](const History& history) {
    return std::ranges::any_of(history.suspected_since, [since](const auto& entry) { return entry.second > since; });
  });
}

}  // namespace nodeledger
