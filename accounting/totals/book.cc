#include "accounting/totals/book.h"

#include <algorithm>
#include <set>
#include <utility>

namespace nodeledger {
namespace {

constexpr std::chrono::days kKeptWhenGone(7);

bool WasCreatedAgain(const TotalsBook& book, const Namespace& space) {
  const auto account = book.accounts.find(NamespaceAccount(space.name));
  // A batch can open the account before the Namespace is in the cache, and then its UID is not known yet.
  return account != book.accounts.end() && !account->second.namespace_uid.empty() &&
         account->second.namespace_uid != space.uid;
}

Account& Open(TotalsBook& book, const std::string& id) {
  return book.accounts.try_emplace(id, Account{.since = book.as_of}).first->second;
}

template <typename Entries, typename Exists>
void ForgetTheLongGone(Entries& entries, WallTime now, const Exists& exists) {
  for (auto& [id, entry] : entries) entry.gone = exists(id) ? std::nullopt : std::optional(entry.gone.value_or(now));
  std::erase_if(entries, [now](const auto& entry) { return now - entry.second.gone.value_or(now) > kKeptWhenGone; });
}

}  // namespace

Account TotalsBook::AccountOf(const Quota& quota, const QuotaInputs& cluster) const {
  const auto account = accounts.find(quota.id);
  const auto space = cluster.namespaces.find(quota.ns);
  const bool is_new =
      account == accounts.end() || (space != cluster.namespaces.end() && WasCreatedAgain(*this, space->second));
  return is_new ? Account{.since = as_of} : account->second;
}

std::optional<MeterTime> TotalsBook::CountedUntil(const std::string& node) const {
  const auto cursor = cursors.find(node);
  return cursor == cursors.end() ? std::nullopt : std::optional(cursor->second.counted_until);
}

void OpenAccounts(TotalsBook& book, const QuotaLedger& quotas, const QuotaInputs& cluster,
                  const std::vector<std::string_view>& nodes, WallTime now) {
  std::set<std::string_view> created_again;
  for (const auto& [name, space] : cluster.namespaces) {
    if (WasCreatedAgain(book, space)) created_again.insert(name);
  }
  std::erase_if(book.accounts,
                [&](const auto& entry) { return created_again.contains(NamespaceOfSubject(entry.first)); });

  for (const auto& [name, space] : cluster.namespaces) Open(book, NamespaceAccount(name)).namespace_uid = space.uid;
  for (const QuotaEntry& quota : quotas.entries) Open(book, quota.source->id);
  Open(book, kUnattributed);
  ForgetTheLongGone(book.accounts, now, [&](const std::string& id) {
    if (id.starts_with("Namespace/")) return cluster.namespaces.contains(std::string(NamespaceOfSubject(id)));
    return id == kUnattributed || quotas.IndexOf(id);
  });
  ForgetTheLongGone(book.cursors, now,
                    [&nodes](std::string_view node) { return std::ranges::binary_search(nodes, node); });
}

void VisitCharges(const TotalsBook& book, const Batch& batch, const QuotaLedger& quotas,
                  const std::function<void(const Totals&, const Charged&)>& visit) {
  Totals unattributed{.cpu = batch.unattributed};
  std::vector<std::size_t> bound;
  for (const auto& [binding, consumed] : batch.consumed) {
    Charged charged;
    quotas.QuotasOf(binding.AsPod(), bound);
    for (const std::size_t quota : bound) charged.accounts.emplace_back(quotas.entries[quota].source->id);
    const std::string space = NamespaceAccount(binding.ns);
    if (book.accounts.size() < TotalsBook::kMostAccounts || book.accounts.contains(space)) {
      charged.accounts.emplace_back(space);
      if (bound.empty()) charged.ns_without_quota = binding.ns;
    } else {
      unattributed += {.cpu = consumed.cpu};
    }
    visit(consumed, charged);
  }
  visit(unattributed, {{kUnattributed}});
}

std::size_t KeepUncounted(std::vector<Batch>& batches, MeterTime& counted_until) {
  std::size_t overlapping = 0;
  for (Batch& batch : std::exchange(batches, {})) {
    if (batch.to <= counted_until) continue;
    if (std::exchange(counted_until, batch.to) <= batch.from) {
      batches.push_back(std::move(batch));
    } else {
      ++overlapping;
    }
  }
  return overlapping;
}

std::size_t CountBatches(TotalsBook& book, const std::string& node, std::vector<Batch>& batches,
                         const QuotaLedger& quotas) {
  const std::size_t overlapping = KeepUncounted(batches, book.cursors[node].counted_until);
  for (const Batch& batch : batches) {
    VisitCharges(book, batch, quotas, [&book](const Totals& consumed, const Charged& charged) {
      for (const std::string_view id : charged.accounts) Open(book, std::string(id)).totals += consumed;
    });
  }
  return overlapping;
}

}  // namespace nodeledger
