#pragma once

#include <functional>

#include "reporters/events/queue.h"
#include "reporters/publishing/write_status.h"
#include "reporters/usage/quota_usage_wire.h"

namespace nodeledger {

// Keeps one QuotaUsage for each quota, and tells each change of a condition as an Event. For one thread and one term.
// Conditions live in the objects, so the next leader goes on from them.
class QuotaUsageKeeper {
 public:
  struct Settings {
    Duration rewrite_interval;  // the least between two writes of an object, unless it gets data or a condition changes
    Duration hold;              // see ConditionTracker
  };

  QuotaUsageKeeper(kube::Writer& api, Settings settings) : api_(api), settings_(settings) {}

  // `watched` is what a watch shows now. Objects without a quota are deleted if `may_delete`. Urgent writes go
  // first, and the rest wait for a later call once `has_time` says no. Returns the conditions of each quota.
  std::vector<Conditions> Reconcile(const ClusterLedger& ledger,
                                    const std::vector<std::shared_ptr<const StoredQuotaUsage>>& watched,
                                    bool may_delete, const std::function<bool()>& has_time, WriteStatus& status);

 private:
  struct Record {
    std::shared_ptr<const StoredQuotaUsage> watched;
    std::shared_ptr<const StoredQuotaUsage> stored;  // the later of that and our own last write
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
  // Throws only if the server is in trouble, so that no further write is tried.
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
