#include "accounting/enforcement/cap_guard.h"

#include <algorithm>
#include <utility>

#include "accounting/usage/cgroup_sample.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using std::chrono::microseconds;

constexpr std::size_t kRepairs = 3;
constexpr Duration kOverwritesRemembered = 5min;
// Every write to cpu.max refills the current period's CFS quota, so skip writes that change it by less than 2%.
constexpr int kDeadBandDivisor = 50;

microseconds QuotaFor(Quantity cpus, const CpuState& now) {
  const auto quota = static_cast<microseconds::rep>(
      Quantity::Nanos(cpus.nanos() * now.max.period.count()).StepsOf(Quantity::Units(1)));
  return std::max({microseconds(quota), kSmallestQuota, now.burst});
}

}  // namespace

std::optional<Quantity> CpuMax::Cpus() const {
  return quota ? std::optional(Quantity::Nanos(quota->count() * Quantity::kNanosPerUnit / period.count()))
               : std::nullopt;
}

bool SavedCap::IsInForce(const CpuState& now) const {
  return now.sample.inode == inode && std::ranges::count(ours, now.max) != 0;
}

bool CapGuard::IsContended() const { return overwrites_.size() > kRepairs; }

void CapGuard::Observe(const CpuState& now, const std::optional<Quantity>& declared, Instant time) {
  while (!overwrites_.empty() && time - overwrites_.front() > kOverwritesRemembered) overwrites_.pop_front();
  const bool was_resized = std::exchange(declared_, declared) != declared;
  const bool had_failed = std::exchange(has_failed_, false);
  if (!saved_) return;
  const std::optional<Quantity> in_force = now.max.Cpus();
  const bool is_own_limit = declared && in_force >= declared && in_force <= declared->RoundedUpTo(kSystemdQuotaStep);
  // After a resize to exactly our cap, cpu.max looks unchanged, but the value is now the pod's own limit.
  if (saved_->IsInForce(now) && !(was_resized && is_own_limit)) {
    saved_->ours = {now.max};
    return;
  }
  const bool is_explained =
      was_resized || had_failed || now.sample.inode != saved_->inode || (is_undoing_ && now.max == saved_->original);
  if (!is_explained) overwrites_.push_back(time);
  saved_.reset();  // the current value becomes the original
}

std::optional<CpuMax> CapGuard::ValueToWrite(const std::optional<Quantity>& cap, Quantity request,
                                             const CpuState& now) {
  const CpuMax original = Original(now);
  CpuMax wanted = original;
  if (cap) wanted.quota = std::min(QuotaFor(*cap, now), original.quota.value_or(microseconds::max()));
  is_undoing_ = wanted == original;
  if (wanted == now.max) return std::nullopt;
  if (is_undoing_) return wanted;
  const bool is_close = saved_ && std::chrono::abs(*wanted.quota - *now.max.quota) < *now.max.quota / kDeadBandDivisor;
  if (is_close && now.max.Cpus() >= request) return std::nullopt;
  if (!saved_) saved_ = SavedCap{now.sample.path, now.sample.inode, original};
  saved_->ours.push_back(wanted);
  return wanted;
}

}  // namespace nodeledger
