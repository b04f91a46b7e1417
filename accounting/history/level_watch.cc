#include "accounting/history/level_watch.h"

#include <set>
#include <unordered_map>

#include "accounting/quota/resource_keys.h"
#include "accounting/quota/tally.h"
#include "accounting/totals/book.h"

namespace nodeledger::history {
namespace {

// A longer pause between two rounds is time that nobody watched.
constexpr std::chrono::minutes kLongestRound(2);

struct PodGroupUse {
  std::size_t running = 0;
  std::size_t with_cpu = 0;
  Use use;
  std::optional<Quantity> guaranteed_cpu;

  void Add(const Use& more) {
    AddIfKnown(use.cpu, more.cpu);
    AddIfKnown(use.memory, more.memory);
  }

  // A pod that is starting, such as a virtual machine that boots, says little about its RuntimeClass.
  void AddOverhead(const PodReading& reading) {
    if (reading.is_young) return;
    with_cpu += reading.overhead.cpu() ? 1 : 0;
    AddIfKnown(use.cpu, reading.overhead.cpu());
    use.memory = std::max(use.memory, reading.overhead.memory());
  }
};

struct PodGroups {
  std::unordered_map<std::string_view, PodGroupUse> namespaces;
  std::unordered_map<std::string_view, PodGroupUse> runtime_classes;

  void Add(const ClusterPod& pod, const NodeReport* report) {
    const PodCharge& charge = pod.charge;
    const PodReading* reading = report == nullptr ? nullptr : report->Find(pod.uid);
    const std::size_t running = charge.phase == Phase::kRunning ? 1 : 0;
    PodGroupUse& space = namespaces[*charge.ns];
    space.running += running;
    if (reading != nullptr) space.Add(*reading->use);
    if (reading != nullptr && charge.qos == Qos::kGuaranteed) AddIfKnown(space.guaranteed_cpu, reading->use.cpu());
    if (charge.rare().runtime_class.empty()) return;
    PodGroupUse& runtime = runtime_classes[charge.rare().runtime_class];
    runtime.running += running;
    if (reading != nullptr) runtime.AddOverhead(*reading);
  }
};

PodGroups GroupPods(const ClusterLedger& ledger, const NodeTracker& nodes) {
  PodGroups groups;
  for (const auto& pod : ledger.snapshot->pods) {
    if (pod->charge.is_scheduled && !HasEnded(pod->charge.phase)) groups.Add(*pod, nodes.Of(*pod->node).report);
  }
  for (const DepartedPod& pod : ledger.departed) groups.namespaces[pod.reading->binding->ns].Add(*pod.reading->use);
  return groups;
}

void NoteUse(Levels& levels, std::size_t running_pods, const Use& use, Quantity seconds) {
  levels.Note(Level::kWatched, seconds);
  levels.Note(Level::kRunning, seconds * running_pods);
  levels.Note(Level::kPeakCpu, use.cpu);
  levels.Note(Level::kPeakMemory, use.memory);
}

void NoteQuota(Levels& levels, const QuotaEntry& quota, const QuotaUse& use, Quantity seconds) {
  NoteUse(levels, use.running_pods, {use.cpu.used, use.memory.used}, seconds);
  levels.Note(Level::kPeakRequestedCpu, use.cpu.requested);
  levels.Note(Level::kPeakRequestedMemory, use.memory.requested);
  std::set<Level> full;
  for (const auto& [key, figures] : quota.resources) {
    if (!figures.capacity || !IsNear(figures.used, *figures.capacity)) continue;
    if (const std::optional<Level> level = FullLevelOf(ResourceOfKey(quota, key))) full.insert(*level);
  }
  for (const auto& [load, level] : {std::pair(&use.cpu, Level::kCpuFull), {&use.memory, Level::kMemoryFull}}) {
    if (load->ceiling && load->bound_by == quota.source->id && IsNear(load->used, *load->ceiling)) full.insert(level);
  }
  for (const Level level : full) levels.Note(level, seconds);
}

}  // namespace

std::optional<Level> FullLevelOf(std::string_view resource) {
  if (resource == kCpu) return Level::kCpuFull;
  if (resource == kMemory) return Level::kMemoryFull;
  // A key such as count/pods looks like an extended resource, but has no domain.
  const bool has_domain = resource.find('.') < resource.find('/');
  const bool is_device =
      has_domain && IsExtendedResource(resource) && resource.find(".storageclass.") == std::string::npos;
  return is_device || resource.ends_with(kDeviceClassKeySuffix) ? std::optional(Level::kDevicesFull) : std::nullopt;
}

void LevelWatch::Observe(const ClusterLedger& ledger, const NodeTracker& nodes) {
  const WallTime now = ledger.snapshot->wall_time;
  if (!by_id_.empty() && DayOf(now) != day()) return;
  const Quantity seconds =
      InSeconds(std::clamp<std::chrono::seconds>(now - last_round_.value_or(now), {}, kLongestRound));
  last_round_ = now;
  for (std::size_t i = 0; i < ledger.uses.size(); ++i) {
    const QuotaEntry& quota = ledger.quotas.entries[i];
    if (quota.source->is_unreadable || quota.source->are_pods_unknown) continue;
    NoteQuota(by_id_[quota.source->id], quota, ledger.uses[i], seconds);
  }
  const PodGroups groups = GroupPods(ledger, nodes);
  for (const auto& [name, group] : groups.namespaces) {
    Levels& levels = by_id_[NamespaceAccount(std::string(name))];
    NoteUse(levels, group.running, group.use, seconds);
    levels.Note(Level::kPeakGuaranteedCpu, group.guaranteed_cpu);
  }
  for (const auto& [name, group] : groups.runtime_classes) {
    Use overhead = group.use;
    if (overhead.cpu) overhead.cpu = Quantity::Nanos(overhead.cpu->nanos() / group.with_cpu);
    if (overhead != Use()) NoteUse(by_id_[RuntimeClassRow(std::string(name))], group.running, overhead, seconds);
  }
}

}  // namespace nodeledger::history
