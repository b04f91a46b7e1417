#include "accounting/pods/runtime_classes.h"

#include <algorithm>

namespace nodeledger {
namespace {

std::optional<Quantity> Mean(const std::vector<const PodEntry*>& pods, std::optional<Quantity> Use::*figure) {
  Quantity sum;
  int count = 0;
  for (const PodEntry* pod : pods) {
    const std::optional<Quantity>& amount = pod->overhead.*figure;
    if (!amount) continue;
    sum += *amount;
    ++count;
  }
  return count == 0 ? std::nullopt : std::optional(Quantity::Nanos(sum.nanos() / count, sum.format()));
}

}  // namespace

std::vector<RuntimeClassEntry> SummarizeRuntimeClasses(const std::vector<PodEntry>& pods, OverheadPeaks& peaks) {
  std::map<std::string, std::vector<const PodEntry*>> by_class;
  for (const PodEntry& entry : pods) {
    if (entry.pod == nullptr || entry.pod->runtime_class.empty() || HasEnded(entry.pod->phase)) continue;
    by_class[entry.pod->runtime_class].push_back(&entry);
  }
  std::vector<RuntimeClassEntry> classes;
  for (const auto& [name, members] : by_class) {
    RuntimeClassEntry summary{.name = name, .pods = members.size()};
    summary.mean = {Mean(members, &Use::cpu), Mean(members, &Use::memory)};
    Use& peak = peaks[name];
    for (const PodEntry* entry : members) {
      summary.declared.RaiseTo(entry->pod->overhead);
      peak = {std::max(peak.cpu, entry->overhead.cpu), std::max(peak.memory, entry->overhead.memory)};
      AddIfKnown(summary.oom_kills, entry->oom_kills);
    }
    summary.peak = peak;
    classes.push_back(std::move(summary));
  }
  return classes;
}

}  // namespace nodeledger
