#include <algorithm>

#include "accounting/kubelet/admission/verdict.h"
#include "agent/commands/claims.h"
#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "agent/commands/published.h"
#include "agent/commands/workloads.h"
#include "collectors/objects/core_kinds.h"
#include "collectors/objects/pod_decoder.h"
#include "collectors/objects/published_kinds.h"
#include "collectors/objects/scheduling_decoder.h"
#include "reporters/text/explanation.h"
#include "reporters/text/fit_view.h"
#include "reporters/text/node_groups.h"
#include "support/text.h"

namespace nodeledger {
namespace {

struct FoundPod {
  Pod pod;
  Result<Constraints> constraints;
  std::string scheduler_message;
  std::string status_message;
};

FoundPod FindPod(Observer& observer, const PodName& name) {
  // A stored pod got its defaults when it was admitted.
  const AdmissionRules rules =
      observer.has_published_objects() ? AdmissionRules() : ReadClusterRules(observer, {name.ns}).rules;
  const auto found =
      ListByName(observer.objects(), ObjectQuery::Named(kPods, name.ns, name.name), [&rules](JsonView object) {
        FoundPod pod{DecodePod(object, rules), Attempt([&] { return DecodeConstraints(object["spec"]); })};
        if (pod.constraints) ApplyDefaults(rules, pod.pod.runtime_class, *pod.constraints);
        pod.status_message = object["status"]["message"].Text();
        for (const JsonView condition : object["status"]["conditions"].Items()) {
          if (condition["type"].Text() == "PodScheduled") pod.scheduler_message = condition["message"].Text();
        }
        return pod;
      });
  if (!found || !found->contains(name))
    throw std::runtime_error("there is no " + name.Subject() + (found ? "" : " to be seen: " + found.error()));
  const Result<FoundPod>& pod = found->at(name);
  if (!pod || !pod->pod.validity)
    throw std::runtime_error(name.Subject() + ": " + (pod ? pod->pod.validity.error() : pod.error()));
  return *pod;
}

// The message of the Event in which the agent explained why the kubelet refused the pod. Empty if there is none.
std::string RecordedRefusal(ObjectSource& source, const Pod& pod) {
  std::string message;
  const auto on_event = [&](JsonView event) {
    Attempt([&] {
      if (event["reason"].Text() == kAdmissionExplained) message = event["message"].Text();
    });
  };
  source.List({&kEvents, pod.name.ns, "involvedObject.uid", pod.uid}, {[] {}, on_event});
  return message;
}

std::string ExplainRefusal(Observer& observer, const FoundPod& found, const Ledger* of_host) {
  if (found.pod.refusal.empty()) return "";
  if (std::string recorded = RecordedRefusal(observer.objects(), found.pod); !recorded.empty()) return recorded;
  if (of_host != nullptr) return DescribeRefusal(*of_host, found.pod);
  return "The kubelet refused it with " + found.pod.refusal +
         ", and the agent's explanation is not among its Events. " + found.status_message;
}

std::string ExplainWaiting(Observer& observer, const FoundPod& found, const Ledger& observed) {
  if (!found.constraints) return "Its constraints are malformed: " + Printable(found.constraints.error());
  const ClusterNodes cluster = ReadChosenNodes(observer, false);
  const ClusterFit fit = FitInCluster(cluster.nodes, cluster.listing, found.pod, *found.constraints,
                                      RoomForWaitingPod(observed.quotas, ApplicantOf(found.pod, *found.constraints)),
                                      DraClusterOf(observer, observed.measurements->dra));
  const TextStyle style = StyleFor(observer.options());
  return RenderFit("it", fit, style) + ExplainMark(cluster.nodes, style);
}

std::string Explain(Observer& observer) {
  const FoundPod found = FindPod(observer, observer.NamedPod());
  const Pod& pod = found.pod;
  const bool is_here = observer.is_on_node() && pod.node == observer.options().node_name;
  const bool is_waiting = pod.node.empty() && !HasEnded(pod.phase);
  const Ledger observed = observer.BuildLedger(observer.Observe(
      {.host = is_here, .quotas_of = {Binding::Of(pod)}, .claims = is_waiting ? ClaimScopeOf({&pod}) : ClaimScope()}));
  ClusterNode node;
  Ledger published;
  if (!is_here) {
    if (!pod.node.empty()) node = std::move(ReadClusterNodes(observer.objects(), {.names = {pod.node}}).nodes.front());
    published = TrustedLedgerOf(node, {std::make_shared<const Pod>(pod)});
    if (!pod.node.empty()) PublishedUse(observer.objects(), {pod.node}, pod.name.ns).AddTo(published);
  }
  const Ledger& of_node = is_here ? observed : published;
  PodFacts facts{pod, of_node, observed};
  if (of_node.scan->managers) facts.managers = *of_node.scan->managers;
  if (node.summary.managers) facts.managers = node.summary.ActiveManagers();
  facts.why_holdings_are_unknown = of_node.scan->managers.error();
  facts.is_measured_here = is_here;
  facts.refusal = ExplainRefusal(observer, found, is_here ? &observed : nullptr);
  if (is_waiting)
    std::tie(facts.scheduler_message, facts.fit) =
        std::pair(found.scheduler_message, ExplainWaiting(observer, found, observed));
  if (!observed.StatusOfSource("quotas")) facts.published_quotas = PublishedQuotas(observer, pod.name.ns);
  return ExplainPod(facts, StyleFor(observer.options()));
}

}  // namespace

ExitCode RunExplain(const Options& options) {
  Observer observer(options);
  Show(observer, [&observer] { return Explain(observer); });
  return kExitSuccess;
}

}  // namespace nodeledger
