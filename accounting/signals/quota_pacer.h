#pragma once

#include "accounting/signals/conditions.h"

namespace nodeledger {

// The desired content of a QuotaUsage.
struct QuotaUsageContent {
  const QuotaEntry& quota;
  const QuotaUse& use;
  const Conditions& conditions;
  WallTime measured_at;  // by the API server's clock
  Duration refresh{};    // see RefreshPeriod
};

// How often a QuotaUsage is written even if nothing has changed, so that readers can tell a quiet quota from a dead
// aggregator. That is four intervals, or up to twenty if the refreshes would take over half of `writes_per_interval`.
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

  void NoteWritten(const QuotaUsageContent& content, Instant now);
  // Another client has changed the object, so it may no longer contain what we wrote.
  void NoteOverwritten() { written_digest_.reset(); }
  // The object already existed when this aggregator first saw it, and was last written at `written`.
  void NoteFound(Instant written) { written_at_ = written; }
  void PauseUntil(Instant time) { paused_until_ = time; }

  [[nodiscard]] Instant written_at() const { return written_at_; }

 private:
  std::optional<std::size_t> written_digest_;
  Use written_use_;
  Instant written_at_;
  Instant paused_until_;
  bool had_data_ = false;
};

}  // namespace nodeledger
