#pragma once

#include "reporters/events/queue.h"
#include "reporters/usage/quota_usage_wire.h"
#include "reporters/writing/followed.h"
#include "reporters/writing/write_queue.h"

namespace nodeledger {

// Keeps one QuotaUsage for each quota, and sends an Event when a condition changes. Conditions are stored in the
// objects, so the next leader continues from them. Not thread-safe. Make a new keeper for each term as leader.
class QuotaUsageKeeper {
 public:
  struct Settings {
    Duration rewrite_interval;  // minimum time between writes of an object, unless urgent (see QuotaPacer::DueWrite)
    Duration hold;              // see ConditionTracker
  };

  // What the watch caches have.
  struct Watched {
    std::vector<std::shared_ptr<const StoredQuotaUsage>> objects;  // of both kinds
    bool knows_cluster_kind = true;                                // if not, ClusterQuotaUsages are left alone
    std::uint64_t lists = 0;                                       // of both caches
  };

  // `queue` and `status` must outlive the keeper.
  QuotaUsageKeeper(WriteQueue& queue, WriteStatus& status, Settings settings)
      : queue_(queue), status_(status), settings_(settings) {}

  // Offers the writes that are due, and returns each quota's conditions. If `may_delete`, the objects without a quota
  // are deleted. `book` is null while the stored totals are unknown.
  // `ledger` must last until the queue's round ends.
  std::vector<Conditions> Reconcile(const ClusterLedger& ledger, const Watched& watched, const TotalsBook* book,
                                    bool may_delete);

 private:
  struct Record {
    Followed<StoredQuotaUsage> object;
    ConditionTracker tracker;
    QuotaPacer pacer;
    bool is_wanted = false;
    bool has_turn = false;  // its routine write has been paid for
  };

  void Follow(const Watched& watched, const ClusterSnapshot& cluster);
  Write MakeWrite(const PodName& name, const QuotaUsageContent& content, Instant now);
  void DeleteOrphans();
  void OfferUndeliveredEvents();

  WriteQueue& queue_;
  WriteStatus& status_;
  const Settings settings_;
  std::map<PodName, Record> records_;
  EventQueue undelivered_;
  Instant routine_paused_until_;
  std::uint64_t lists_ = 0;
};

}  // namespace nodeledger
