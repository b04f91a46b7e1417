#pragma once

#include <functional>

#include "reporters/events.h"
#include "reporters/usage/quota_usage_wire.h"
#include "reporters/write_status.h"

namespace nodeledger {

// Keeps one QuotaUsage for each quota, and tells each change of a condition as an Event. For one thread and one term.
// Conditions live in the objects, so the next leader goes on from them.
class QuotaUsageKeeper {
 public:
  struct Settings {
    Duration rewrite_interval;  // the least between two writes of an object, unless it gets data or a condition changes
    Duration hold;              // see ConditionJudge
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
    ConditionJudge judge;
    std::optional<std::size_t> written_digest;  // empty unless `stored` is of our own making
    Use written_use;
    Instant written_at;
    Instant retry_at;
    std::string problem;
    bool had_data = false;
    bool is_wanted = false;
  };

  struct Due {
    bool is_routine = false;
    Instant since;
    std::size_t quota = 0;
    Record* record = nullptr;
  };

  void Follow(const std::vector<std::shared_ptr<const StoredQuotaUsage>>& watched, const ClusterSnapshot& cluster);
  [[nodiscard]] std::optional<Due> Judge(Record& record, std::size_t quota, const QuotaUsageContent& content,
                                         Instant now) const;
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
