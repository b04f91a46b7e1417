#include "accounting/signals/quota_pacer.h"

#include <algorithm>

#include "accounting/signals/change.h"
#include "accounting/signals/pace.h"

namespace nodeledger {
namespace {

// A hash of the status fields that are exact rather than measured, so that any change in them causes a write.
std::size_t DigestOf(const QuotaUsageContent& content) {
  std::string facts = content.use.unsound;
  const auto add = [&facts](const std::optional<Quantity>& amount) {
    facts.append(amount ? amount->ToString() : "").push_back(' ');
  };
  if (content.quota.parent != nullptr) facts += content.quota.parent->id;
  for (const auto& [key, resource] : content.quota.resources) {
    facts.append(key).append(resource.bound_by == nullptr ? "" : resource.bound_by->id);
    for (const auto& amount :
         {resource.capacity, resource.allocatable, resource.used, resource.available, resource.ceiling})
      add(amount);
  }
  for (const auto& [key, share] : content.quota.fair_shares) {
    add(share.computed);
    add(share.published);
  }
  const QuotaUse& use = content.use;
  for (const std::size_t count : {use.measured_pods, use.throttled_pods, use.fresh_nodes, use.stale_nodes})
    add(Quantity::Count(count));
  for (const Consumer& capped : use.capped) add(capped.reading->enforcement->cap->cpu);
  add(Quantity::Count(content.quota.source->enforces_cpu ? 1 + use.capped_pods : 0));
  add(use.cpu.requested);
  add(use.memory.requested);
  if (content.account) {
    add(Quantity::Units(content.account->since.time_since_epoch().count()));
    for (const TotalsField& field : kTotalsFields) add(content.account->totals.*field.figure);
  }
  return std::hash<std::string>()(facts);
}

}  // namespace

std::size_t RoutineWritesPerInterval(std::size_t nodes, std::size_t quotas) {
  if (nodes > kMostNodesAtFullPace) return 340;
  return std::clamp<std::size_t>(std::max(nodes, quotas * 9 / 10), 100, 900);
}

Duration RefreshPeriod(Duration interval, std::size_t quotas, std::size_t writes_per_interval) {
  const auto intervals_for = [&](std::size_t writes) {
    return (writes + writes_per_interval - 1) / writes_per_interval;
  };
  return interval *
         static_cast<int>(std::max(std::clamp<std::size_t>(intervals_for(2 * quotas), 4, 20), intervals_for(quotas)));
}

QuotaPacer::Due QuotaPacer::DueWrite(const PublishedQuota* stored, const QuotaUsageContent& content, Duration interval,
                                     Instant now) const {
  const bool is_urgent = stored == nullptr || stored->owner_uid != content.quota.source->owner.uid ||
                         stored->conditions != content.conditions ||
                         (!stored->has_data && content.use.measured_pods > 0 && !had_data_);
  if (is_urgent) return Due::kUrgent;
  if (now - written_at_ < interval) return Due::kNo;
  const Use use{content.use.cpu.used, content.use.memory.used};
  const bool is_due = now - written_at_ >= content.refresh || ChangeOf(written_use_, use) != Change::kNoise ||
                      written_digest_ != DigestOf(content);
  return is_due ? Due::kRoutine : Due::kNo;
}

QuotaPacer::Written QuotaPacer::Summarize(const QuotaUsageContent& content) {
  return {DigestOf(content), {content.use.cpu.used, content.use.memory.used}, content.use.measured_pods > 0};
}

void QuotaPacer::NoteWritten(const Written& written, Instant now) {
  written_digest_ = written.digest;
  written_use_ = written.use;
  written_at_ = now;
  had_data_ = had_data_ || written.has_data;
}

}  // namespace nodeledger
