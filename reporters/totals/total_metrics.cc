#include "reporters/totals/total_metrics.h"

#include "support/text.h"

namespace nodeledger {
namespace {

void AddNamespaceCounters(const Labels& labels, const Counters::Counter& counter, Exposition& out) {
  out.Add("namespace_cpu_seconds_total", "CPU time of the namespace's pods.", labels, counter.cpu);
  out.Add("namespace_memory_byte_seconds_total", "The working set of the namespace's pods, summed over time.", labels,
          counter.memory);
  out.Add("namespace_requested_cpu_seconds_total", "The CPU requests of the namespace's pods, summed over time.",
          labels, counter.requested_cpu);
  out.Add("namespace_pinned_cpu_seconds_total", "The exclusive CPUs of the namespace's pods, summed over time.", labels,
          counter.pinned_cpu);
}

void AddQuotaCounters(const Labels& labels, const Counters::Counter& counter, Exposition& out) {
  out.Add("quota_cpu_seconds_total", "CPU time of the pods in the quota and its descendants.", labels, counter.cpu);
  out.Add("quota_memory_byte_seconds_total",
          "The working set of the pods in the quota and its descendants, summed over time.", labels, counter.memory);
}

}  // namespace

void AddTotalMetrics(const Counters& counters, std::uint64_t earlier_scrapes, Instant now, Duration longest_zero,
                     Exposition& out) {
  for (const auto& [id, counted] : counters.by_account()) {
    const Counters::Counter counter =
        IsShownAsZero(counted, earlier_scrapes, now, longest_zero) ? Counters::Counter() : counted;
    const std::vector<std::string_view> parts = Split(id, '/');
    if (id == kUnattributed) {
      out.Add("unattributed_cpu_seconds_total", "CPU time of pods that no agent saw.", {}, counter.cpu);
    } else if (parts.size() == 2 && parts.front() == "Namespace") {
      AddNamespaceCounters(With({}, "namespace", std::string(parts.back())), counter, out);
    } else if (parts.size() >= 2) {
      const Labels kind = With({}, "kind", std::string(parts.front()));
      const std::string ns(parts.size() > 2 ? parts[1] : "");
      AddQuotaCounters(With(With(kind, "namespace", ns), "quota", std::string(parts.back())), counter, out);
    }
  }
}

}  // namespace nodeledger
