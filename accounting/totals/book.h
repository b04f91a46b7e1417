#pragma once

#include <map>
#include <string>

#include "accounting/history/pages.h"
#include "accounting/quota/quota_ledger.h"
#include "accounting/totals/batch.h"

namespace nodeledger {

// The account of the CPU time that belongs to no pod that an agent saw.
inline constexpr const char* kUnattributed = "Unattributed";

inline std::string NamespaceAccount(const std::string& ns) { return SubjectOf("Namespace", "", ns); }

// The totals of one quota or namespace.
struct Account {
  WallTime since;
  Totals totals;
  std::string namespace_uid;     // only in the account of a namespace
  std::optional<WallTime> gone;  // since when its quota or namespace no longer exists

  bool operator==(const Account&) const = default;
};

// How far one node's batches are counted.
struct Cursor {
  MeterTime counted_until{};
  std::optional<WallTime> gone;  // since when the node has no NodeUsage

  bool operator==(const Cursor&) const = default;
};

// The cluster's totals, with the cursors that say which batches are in them. Both are always stored together, and that
// makes the totals exact, whichever aggregator leads. All times are by the API server's clock.
struct TotalsBook {
  // Beyond this, the CPU time of further namespaces is unattributed.
  static constexpr std::size_t kMostAccounts = 200'000;

  std::int64_t revision = 0;  // 0 if it was never stored
  std::string writer;         // the aggregator process that stored it
  WallTime as_of;
  std::map<std::string, Account> accounts;  // by quota id, NamespaceAccount or kUnattributed
  std::map<std::string, Cursor> cursors;    // by node
  history::OpenDays days;

  // The account of a quota, which is empty if the quota is new.
  [[nodiscard]] Account AccountOf(const Quota& quota, const QuotaInputs& cluster) const;
  [[nodiscard]] std::optional<MeterTime> CountedUntil(const std::string& node) const;
};

// Brings the accounts in line with the quotas and namespaces that exist, and the cursors with `nodes`, which must be
// sorted. What has been gone for a week is dropped. A namespace that was created again starts from zero, with its
// quotas, because it may belong to another tenant.
void OpenAccounts(TotalsBook& book, const QuotaLedger& quotas, const QuotaInputs& cluster,
                  const std::vector<std::string_view>& nodes, WallTime now);

// Where one part of a batch is counted.
struct Charged {
  std::vector<std::string_view> accounts;
  std::string_view ns_without_quota;  // the pods' namespace, if no quota counts them
};

void VisitCharges(const TotalsBook& book, const Batch& batch, const QuotaLedger& quotas,
                  const std::function<void(const Totals&, const Charged&)>& visit);

// Keeps the batches that lie beyond `counted_until`, and advances that. Returns how many it had to drop, because they
// overlap time that is counted already.
std::size_t KeepUncounted(std::vector<Batch>& batches, MeterTime& counted_until);

// Adds those of a node's batches that KeepUncounted keeps, and leaves only them in `batches`. Returns what that does.
std::size_t CountBatches(TotalsBook& book, const std::string& node, std::vector<Batch>& batches,
                         const QuotaLedger& quotas);

}  // namespace nodeledger
