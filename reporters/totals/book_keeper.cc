#include "reporters/totals/book_keeper.h"

#include <algorithm>
#include <utility>

#include "reporters/totals/meter_wire.h"
#include "support/log.h"
#include "support/packed_text.h"

namespace nodeledger {
namespace {

constexpr int kIntervalsToWaitForQuotas = 10;
constexpr std::size_t kEntriesAtFullPace = 2500;

std::vector<Batch> BatchesOf(const NodeUsage& usage) {
  const JsonDocument list = JsonDocument::Parse(Unpack(usage.batches));
  return DecodeBatches(list.root());
}

// The time between two writes of a book with this many accounts and cursors.
Duration BookPeriod(const Pace& pace, std::size_t entries) {
  const Duration shortest = pace.interval / 3;
  const Duration by_size = shortest * static_cast<int>(entries) / static_cast<int>(kEntriesAtFullPace);
  return std::clamp(pace.IsStretched() ? by_size * 3 / 2 : by_size, shortest, pace.routine * 3 / 2);
}

}  // namespace

void BookKeeper::Take(StoredBook stored, Instant now) {
  has_read_ = has_tried_to_read_ = true;
  const std::shared_ptr<const TotalsBook> before = memory_.book;
  const std::int64_t revision = stored.book ? stored.book->revision : 0;
  if (before->revision > revision) {
    has_seen_restore_ = true;
    Log(LogLevel::kWarning,
        "the stored totals are missing, or older than those seen before, as after a restore of etcd; continuing from "
        "the newer ones");
  } else if (stored.book) {
    memory_.book = std::move(stored.book);
  }
  stored.book.reset();
  stored_ = std::move(stored);
  const TotalsBook& book = *memory_.book;
  days_.NoteStored(book);
  auto counters = std::make_shared<Counters>(*memory_.counters);
  counters->Follow(book, now, memory_.scrapes);
  // The batches in the very first book may be older than any aggregator that keeps one.
  if (book.writer == memory_.writer && book.revision > 1 && book.revision == before->revision + 1)
    counters->Add(*before, book);
  memory_.counters = std::move(counters);
}

void BookKeeper::OfferRead(const ClusterSnapshot& cluster) {
  const auto send = [this, now = cluster.taken, wall_time = cluster.wall_time](kube::Api& api) {
    return [this, now, wall_time, stored = ReadBook(api)] {
      if (!memory_.book) memory_.book = std::make_shared<const TotalsBook>(TotalsBook{.as_of = wall_time});
      Take(stored, now);
    };
  };
  const auto excuses = [this](const kube::ApiError& /*error*/) {
    has_tried_to_read_ = true;
    return false;
  };
  queue_.Offer({Lane::kTotals, kUsageTotalsPath, &status_}, [send, excuses] { return Write{send, excuses, false}; });
}

bool BookKeeper::HasUncounted(const NodeUsage& usage) const {
  return !usage.batches.empty() && usage.sealed_until > memory_.book->CountedUntil(usage.node);
}

void BookKeeper::KeepOnlyUncounted(const ClusterSnapshot& cluster) {
  for (const auto& usage : cluster.node_usages) {
    if (HasUncounted(*usage)) {
      uncounted_[usage->node] = usage;
    } else {
      std::string().swap(usage->batches);
    }
  }
  std::erase_if(uncounted_, [this](const auto& entry) { return !HasUncounted(*entry.second); });
}

history::DayKeeper::Counted BookKeeper::CountUncounted(TotalsBook& book, const QuotaLedger& quotas) {
  history::DayKeeper::Counted counted;
  for (const auto& [node, usage] : uncounted_) {
    Result<std::vector<Batch>> batches = Attempt([&report = *usage] { return BatchesOf(report); });
    unreadable_.erase(node);
    if (!batches) {
      unreadable_[node] = "spec.meter.sealed is not counted: " + batches.error();
      continue;
    }
    if (CountBatches(book, node, *batches, quotas) > 0)
      Log(LogLevel::kWarning, "a batch from node " + node + " is not counted, because it overlaps time that is");
    for (const Batch& batch : *batches) {
      const history::Moment from = history::PlaceInTime(batch, *usage, book.as_of).from;
      counted.earliest = std::min(counted.earliest.value_or(from), from);
    }
  }
  counted.replay = [this, now = book.as_of](const history::DayKeeper::VisitBatch& visit) {
    for (const auto& [node, usage] : uncounted_) {
      if (unreadable_.contains(node)) continue;
      std::vector<Batch> batches = BatchesOf(*usage);
      MeterTime counted_until = memory_.book->CountedUntil(node).value_or(MeterTime());
      KeepUncounted(batches, counted_until);
      for (const Batch& batch : batches) visit(batch, history::PlaceInTime(batch, *usage, now));
    }
  };
  return counted;
}

std::shared_ptr<const TotalsBook> BookKeeper::NextBook(const ClusterLedger& ledger,
                                                       const std::set<history::Day>& archived) {
  const ClusterSnapshot& cluster = *ledger.snapshot;
  auto book = std::make_shared<TotalsBook>(*memory_.book);
  std::vector<std::string_view> nodes;
  nodes.reserve(cluster.node_usages.size());
  for (const auto& usage : cluster.node_usages) nodes.emplace_back(usage->node);
  std::ranges::sort(nodes);
  OpenAccounts(*book, ledger.quotas, cluster.quotas, nodes, cluster.wall_time);
  std::erase_if(unreadable_, [&nodes](const auto& entry) { return !std::ranges::binary_search(nodes, entry.first); });

  book->as_of = cluster.wall_time;
  ++book->revision;
  book->writer = memory_.writer;
  const history::DayKeeper::Counted counted = CountUncounted(*book, ledger.quotas);
  days_.Advance(*book, *memory_.book, ledger.quotas, counted, archived);
  std::erase_if(uncounted_, [this](const auto& entry) { return unreadable_.contains(entry.first); });
  return book;
}

void BookKeeper::Reconcile(const ClusterLedger& ledger, const NodeTracker& nodes, bool is_complete,
                           const std::set<history::Day>& archived, Findings& findings) {
  const ClusterSnapshot& cluster = *ledger.snapshot;
  const Instant now = cluster.taken;
  for (const auto& [node, problem] : unreadable_)
    findings.push_back({Severity::kError, "invalid-object", "NodeUsage/" + node, problem});
  incomplete_since_ = is_complete ? std::nullopt : std::optional(incomplete_since_.value_or(now));
  const Pace pace = Pace::For(interval_, cluster.node_usages.size());
  days_.Watch(ledger, nodes, is_complete, pace.routine);
  if (!stored_) return OfferRead(cluster);

  KeepOnlyUncounted(cluster);
  const TotalsBook& stored = *memory_.book;
  const Duration period = BookPeriod(pace, stored.accounts.size() + stored.cursors.size());
  const bool waits_for_quotas = incomplete_since_ && now - *incomplete_since_ < interval_ * kIntervalsToWaitForQuotas;
  if (waits_for_quotas || now - written_at_ < period) return;
  const auto has_account = [&stored](const QuotaEntry& quota) { return stored.accounts.contains(quota.source->id); };
  if (uncounted_.empty() && !stored_->version.empty() && std::ranges::all_of(ledger.quotas.entries, has_account) &&
      !days_.IsDue(stored, archived, cluster.wall_time))
    return;

  queue_.Offer({Lane::kTotals, kUsageTotalsPath, &status_}, [this, &ledger, &archived, now] {
    const auto send = [this, now, book = NextBook(ledger, archived), before = stored_.value(),
                       attempt = ++memory_.attempts, page_bytes = memory_.page_bytes](kube::Api& api) {
      return [this, now, written = WriteBook(api, book, before, attempt, page_bytes)] {
        Take(written, now);
        written_at_ = now;
      };
    };
    // The write may have happened or not, so read the book again.
    const auto excuses = [this, now](const kube::ApiError& error) {
      stored_.reset();
      written_at_ = now;
      return error.status() == kube::kConflict;
    };
    return Write{send, excuses};
  });
}

}  // namespace nodeledger
