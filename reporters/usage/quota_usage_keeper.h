#pragma once

#include <functional>

#include "reporters/events/queue.h"
#include "reporters/publishing/write_status.h"
#include "reporters/usage/quota_usage_wire.h"

namespace nodeledger {

// Keeps one QuotaUsage for each quota, and sends an Event when a condition changes. Conditions are stored in the
// objects, so the next leader continues from them. Not thread-safe. Make a new keeper for each term as leader.
class QuotaUsageKeeper {
 public:
  struct Settings {
    Duration rewrite_interval;  // minimum time between writes of an object, unless urgent (see QuotaPacer::DueWrite)
    Duration hold;              // see ConditionTracker
  };

  QuotaUsageKeeper(kube::Writer& api, Settings settings) : api_(api), settings_(settings) {}

  // `watched` is the QuotaUsages in the watch cache. If `may_delete`, those without a quota are deleted. Urgent writes
  // go first. Once `has_time` returns false, the rest wait for a later call. Returns each quota's conditions.
  std::vector<Conditions> Reconcile(const ClusterLedger& ledger,
                                    const std::vector<std::shared_ptr<const StoredQuotaUsage>>& watched,
                                    bool may_delete, const std::function<bool()>& has_time, WriteStatus& status);

 private:
  struct Record {
    std::shared_ptr<const StoredQuotaUsage> watched;
    std::shared_ptr<const StoredQuotaUsage> stored;  // the newer of `watched` and our own last write
    ConditionTracker tracker;
    QuotaPacer pacer;
    Status health;
    bool is_wanted = false;
  };

  struct Due {
    bool is_routine = false;
    Instant since;
    std::size_t quota = 0;
    Record* record = nullptr;
  };

  void Follow(const std::vector<std::shared_ptr<const StoredQuotaUsage>>& watched, const ClusterSnapshot& cluster);
  void Write(Record& record, const std::string& name, const QuotaUsageContent& content, Instant now);
  // Throws only on a transient API error, so that the caller tries no further writes.
  void TryToWrite(Record& record, const std::string& name, const QuotaUsageContent& content, Instant now,
                  WriteStatus& status);
  void DeleteOrphans(const std::function<bool()>& has_time);

  kube::Writer& api_;
  const Settings settings_;
  std::map<PodName, Record> records_;
  EventQueue events_;
  Instant routine_paused_until_;
};

}  // namespace nodeledger
