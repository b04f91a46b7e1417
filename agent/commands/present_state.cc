#include "agent/commands/present_state.h"

#include "accounting/signals/node_tracker.h"
#include "accounting/totals/book.h"
#include "agent/commands/output.h"
#include "agent/commands/published.h"
#include "collectors/objects/core_kinds.h"
#include "collectors/objects/idle_mark.h"
#include "kinds/fields.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// People edit the Deployment, and not its ReplicaSet.
std::string WorkloadOf(JsonView pod, const PodName& name) {
  const std::string controller = ControllerOf(pod, name).value_or(name.Subject());
  const std::string hash = pod["metadata"]["labels"]["pod-template-hash"].Text();
  std::string_view rest = controller;
  const bool is_of_deployment = !hash.empty() && RemovePrefix(rest, "ReplicaSet") && RemoveSuffix(rest, '-' + hash);
  return is_of_deployment ? "Deployment" + std::string(rest) : controller;
}

std::map<Uid, PackedUse> ReadFreshUse(ObjectSource& source) {
  std::map<Uid, PackedUse> by_uid;
  const auto add = [&](JsonView object) {
    const std::optional<NodeUsage> usage = ReadNodeUsage(object);
    if (!usage || !usage->report || source.Now() - usage->written.value_or(source.Now()) > StaleAfter(*usage->report))
      return;
    for (const PodReading& reading : usage->report->pods) by_uid[reading.uid] = reading.use;
  };
  if (const Status listed = source.List({&kNodeUsages}, {[] {}, add}); !listed)
    Warn("the present use of workloads is unknown: " + listed.error());
  return by_uid;
}

std::map<std::string, ResourceList> ReadDeclaredOverheads(ObjectSource& source) {
  std::map<std::string, ResourceList> by_name;
  const auto listed = ListByName(source, {&kRuntimeClasses},
                                 [](JsonView object) { return ReadCoreAmounts(object["overhead"]["podFixed"]); });
  if (!listed) {
    Warn("RuntimeClasses are not judged: " + listed.error());
    return by_name;
  }
  for (const auto& [name, overhead] : *listed) {
    if (overhead) by_name[name.name] = *overhead;
    if (!overhead) Warn("the RuntimeClass " + name.name + " is not judged: " + overhead.error());
  }
  return by_name;
}

// A list of one namespace's quotas can do without its Namespace.
void ReadExemption(ObjectSource& source, const std::string& ns, QuotaInputs& inputs) {
  const auto listed = ListByName(source, ObjectQuery::Named(kNamespaces, "", ns), ReadIdleMark);
  if (!listed) return Warn("cannot tell whether the namespace is idle by design: " + listed.error());
  for (const auto& [name, is_idle] : *listed) {
    if (is_idle && *is_idle == true) inputs.idle_by_design.insert(NamespaceAccount(ns));
  }
}

}  // namespace

history::Span DaysOfAdvice(history::Day today) {
  return {today - std::chrono::days(history::kDaysKept - 1), today + std::chrono::days(1)};
}

PresentState::PresentState(Observer& observer) : observer_(observer) {
  const auto note_pod = [this](const KindSpec& kind, JsonView object) {
    if (&kind != &kPods) return;
    const PodName name = kind.NameOf(object);
    identities_[name] = {object["metadata"]["uid"].Text(), WorkloadOf(object, name)};
  };
  const std::string& ns = observer.options().ns;
  Observation seen = observer.Observe(
      {.host = false, .quotas_of = PodsOfNamespace(ns), .tap = {note_pod}, .pods_without_quotas = true});
  if (!ns.empty() && seen.measurements.quotas) ReadExemption(observer.objects(), ns, *seen.measurements.quotas);
  ledger_ = observer.BuildLedger(std::move(seen));
}

std::vector<advice::LivePod> PresentState::LivePods(const ClusterNodes& cluster) {
  std::map<std::string_view, const PodSummary*> pinned;
  for (const ClusterNode& node : cluster.nodes) {
    for (const PodSummary& pod : node.summary.pods) {
      if (!node.doubt) pinned[pod.label] = &pod;
    }
  }
  const std::map<Uid, PackedUse> use = ReadFreshUse(observer_.objects());
  const std::string& ns = observer_.options().ns;
  std::vector<advice::LivePod> pods;
  for (const auto& charge : ledger_.measurements->quotas->pods.value()) {
    // A pod without a node holds nothing, and has no history.
    if (!charge->is_scheduled || !charge->IsCharged(ledger_.snapshot().wall_time) || (!ns.empty() && *charge->ns != ns))
      continue;
    const PodName name{*charge->ns, charge->name};
    const PodIdentity& identity = identities_.try_emplace(name, PodIdentity{{}, name.Subject()}).first->second;
    advice::LivePod& pod = pods.emplace_back(advice::LivePod{charge.get(), identity.workload});
    if (const auto own = use.find(identity.uid); own != use.end()) pod.used = *own->second;
    if (const auto own = pinned.find(name.ns + '/' + name.name); own != pinned.end()) {
      pod.pinned_cpus = own->second->Cpus().size();
      pod.idle_cpus = own->second->idle_cpus.value_or(0);
    }
  }
  return pods;
}

advice::Advised PresentState::Advise(const ClusterNodes& cluster, StoredHistory& stored) {
  const Result<QuotaInputs>& present = ledger_.measurements->quotas;
  if (!present || !present->pods)
    throw std::runtime_error("the pods are unknown: " + ledger_.StatusOfSource("quotas").error());
  if (!present->completeness) Warn("some quotas are not judged: " + present->completeness.error());
  if (!cluster.listing) Warn("pinned CPUs are not judged: " + cluster.listing.error());
  const Options& options = observer_.options();
  advice::Inputs inputs{ledger_.quotas, *present, LivePods(cluster), {}, {}, options.ns, options.least_history};
  if (options.ns.empty()) inputs.declared_overheads = ReadDeclaredOverheads(observer_.objects());
  const history::Span days = DaysOfAdvice(stored.today());
  history::Sums sums = stored.AddUp(days, stored.SelectDays(days));
  for (auto& [key, record] : sums.records) {
    if (stored.IsCurrent(key)) inputs.records[key.id] += record;
  }
  return advice::Advise(inputs);
}

}  // namespace nodeledger
