#pragma once

#include "accounting/signals/conditions.h"
#include "accounting/totals/book.h"

namespace nodeledger {

// The desired content of a QuotaUsage.
struct QuotaUsageContent {
  const QuotaEntry& quota;
  const QuotaUse& use;
  const Conditions& conditions;
  WallTime measured_at;            // by the API server's clock
  Duration refresh{};              // see RefreshPeriod
  std::optional<Account> account;  // empty while the stored totals cannot be read
  WallTime totals_as_of;
};

// How many routine writes of QuotaUsages one interval allows. Up to 500 nodes, that is enough to copy the totals of
// 1,000 quotas every 40 s. A larger cluster needs more of etcd for its reports.
std::size_t RoutineWritesPerInterval(std::size_t nodes, std::size_t quotas);

// How often a QuotaUsage is written even if nothing has changed, so that readers can tell a quiet quota from a dead
// aggregator. That is four intervals, or up to twenty if the refreshes would take over half of `writes_per_interval`,
// or however long it takes to write each quota once.
Duration RefreshPeriod(Duration interval, std::size_t quotas, std::size_t writes_per_interval);

// The fields of a stored QuotaUsage that decide whether a write is urgent.
struct PublishedQuota {
  std::string owner_uid;
  bool has_data = false;
  Conditions conditions;
};

// Decides when one QuotaUsage is written.
class QuotaPacer {
 public:
  enum class Due { kNo, kUrgent, kRoutine };

  // A write is urgent if the object is missing, has the wrong owner or conditions, or gets its first data. A routine
  // write follows a real change, at most once per `interval`, or refreshes the object. `stored` is null if there is
  // no object.
  [[nodiscard]] Due DueWrite(const PublishedQuota* stored, const QuotaUsageContent& content, Duration interval,
                             Instant now) const;

  // What the pacer keeps of a write.
  struct Written {
    std::size_t digest = 0;
    Use use;
    bool has_data = false;
  };
  static Written Summarize(const QuotaUsageContent& content);

  void NoteWritten(const Written& written, Instant now);
  // Another client has changed the object, so it may no longer contain what we wrote.
  void NoteOverwritten() { written_digest_.reset(); }
  // The object already existed when this aggregator first saw it, and was last written at `written`.
  void NoteFound(Instant written) { written_at_ = written; }

  [[nodiscard]] Instant written_at() const { return written_at_; }

 private:
  std::optional<std::size_t> written_digest_;
  Use written_use_;
  Instant written_at_;
  bool had_data_ = false;
};

}  // namespace nodeledger
