#include "accounting/signals/node_meter.h"

#include <algorithm>
#include <cmath>

#include "accounting/values/apportion.h"

namespace nodeledger {
namespace {

// Bounds the memory of an agent whose reports do not get through.
constexpr Duration kLongestWaitForDelivery = std::chrono::minutes(10);

bool HasEnded(const PodReading& reading) { return !reading.use.cpu && !reading.use.memory; }

}  // namespace

void NodeMeter::Advance(const PodEntry& entry, Instant now, Duration window, std::optional<std::size_t> cpus) {
  const auto [known, is_first] = pods_.try_emplace(entry.pod->uid);
  Metered& pod = known->second;
  PodReading& reading = pod.reading;
  reading = {entry.pod->uid, entry.measured.use, entry.overhead, std::nullopt, reading.consumed};
  if (const auto share = entry.measured.throttled) reading.throttled_percent = std::lround(*share * 100);

  if (entry.enforcement != PodEnforcement()) reading.enforcement = std::make_shared<PodEnforcement>(entry.enforcement);

  Duration spent =
      entry.cpu_time ? pod.cpu_time.Advance(*entry.cpu_time, entry.measured.sample->taken, cpus) : Duration();
  if (entry.cpu_time && is_first && entry.is_new && IsPossibleCpuTime(*entry.cpu_time, window, cpus)) {
    // The cgroup was created during the window, so all its CPU time belongs to the window.
    spent = *entry.cpu_time;
    reading.use.cpu = Quantity::Nanos(spent.count() * Quantity::kNanosPerUnit / window.count());
  }
  reading.consumed.cpu += Quantity::Nanos(spent.count());
  if (!is_first && reading.use.memory) {
    const Int128 bytes = reading.use.memory->nanos() / Quantity::kNanosPerUnit;
    reading.consumed.memory += Quantity::Nanos(bytes * (now - pod.seen).count());
  }
  pod.seen = now;
}

bool NodeMeter::Observe(const Ledger& ledger) {
  const Result<UsageWindow>& usage = ledger.measurements->usage;
  if (!ledger.snapshot().pods || !usage || !usage->earlier) return false;
  const Instant now = usage->later->taken;
  if (now <= last_pass_) return false;
  last_pass_ = now;

  for (auto& [uid, pod] : pods_) pod.reading = {.uid = uid, .consumed = pod.reading.consumed};
  for (const PodEntry& entry : ledger.pods) {
    if (entry.pod != nullptr && entry.measured.sample != nullptr)
      Advance(entry, now, now - usage->earlier->taken, CpuCountOf(ledger.snapshot().topology));
  }
  std::erase_if(pods_, [now](const auto& pod) { return now - pod.second.seen > kLongestWaitForDelivery; });
  return true;
}

std::vector<PodReading> NodeMeter::Readings() const {
  std::vector<PodReading> readings;
  readings.reserve(pods_.size());
  for (const auto& [uid, pod] : pods_) readings.push_back(pod.reading);
  return readings;
}

void NodeMeter::ForgetEnded(const NodeReport& delivered) {
  for (const PodReading& reading : delivered.pods) {
    const auto pod = pods_.find(reading.uid.ToString());
    if (HasEnded(reading) && pod != pods_.end() && HasEnded(pod->second.reading)) pods_.erase(pod);
  }
}

}  // namespace nodeledger
