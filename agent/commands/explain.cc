#include <algorithm>

#include "accounting/signals/node_tracker.h"
#include "agent/commands/commands.h"
#include "agent/commands/observer.h"
#include "agent/commands/output.h"
#include "collectors/objects/core_kinds.h"
#include "collectors/objects/node_usage_decoder.h"
#include "collectors/objects/pod_decoder.h"
#include "kinds/fields.h"
#include "reporters/text/explanation.h"
#include "reporters/topology/wire.h"
#include "reporters/usage/node_usage_wire.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

PodName NameOf(const Options& options) {
  const std::size_t slash = options.argument.find('/');
  if (slash != std::string::npos) return {options.argument.substr(0, slash), options.argument.substr(slash + 1)};
  return {options.ns.empty() ? "default" : options.ns, options.argument};
}

std::optional<Managers> PublishedManagers(kube::ApiClient& api, const std::string& node) {
  const Result<std::optional<StoredTopology>> stored = Attempt([&] { return FetchTopology(api, node); });
  if (!stored || !*stored) return std::nullopt;
  const std::map<std::string, std::string> attributes((*stored)->object.attributes.begin(),
                                                      (*stored)->object.attributes.end());
  if (!attributes.contains("cpuManagerPolicy") || !attributes.contains("memoryManagerPolicy")) return std::nullopt;
  return Managers{attributes.at("cpuManagerPolicy") == "static", attributes.at("memoryManagerPolicy") == "Static"};
}

// Adds facts from the NodeResourceTopology and NodeUsage of the pod's node. If either object is missing or forbidden,
// its facts stay unknown.
void AddPublished(kube::ApiClient& api, PodFacts& facts) {
  facts.managers = PublishedManagers(api, facts.pod.node);
  const Result<NodeUsage> usage = Attempt([&] {
    const JsonDocument object = api.Get(NodeUsagePath(facts.pod.node));
    return DecodeNodeUsage(object.root());
  });
  const PodReading* reading = usage && usage->report ? usage->report->Find(facts.pod.uid) : nullptr;
  if (reading == nullptr) return;
  const Duration age = WallClockNow() - usage->written.value_or(WallClockNow());
  if (age > StaleAfter(*usage->report))
    Warn("the pod's use and cap are " + FormatAge(age) + " old, because the agent on its node has stopped reporting");
  facts.use = reading->use;
  if (reading->enforcement) facts.enforcement = *reading->enforcement;
}

// Falls back to a list if the get is forbidden, because the agent's ServiceAccount may list pods but not get them.
std::optional<Pod> FetchPod(kube::ApiClient& api, const PodName& name) {
  const std::string pods = "/api/v1/namespaces/" + kube::UrlEncode(name.ns) + "/pods";
  try {
    const JsonDocument object = api.Get(pods + '/' + kube::UrlEncode(name.name));
    return DecodePod(object.root());
  } catch (const kube::ApiError& error) {
    if (error.status() != kube::kForbidden) throw;
  }
  const std::vector<Pod> found = kube::ListAs(api, {pods, kube::FieldEquals("metadata.name", name.name)},
                                              [](JsonView object) { return DecodePod(object); });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string Explain(Observer& observer, const PodName& name) {
  std::optional<Pod> pod;
  kube::ApiClient* api = observer.options().objects.empty() ? observer.api() : nullptr;
  if (api != nullptr) pod = FetchPod(*api, name);
  AdmissionDefaults defaults;
  const auto tap = [&](const KindSpec& kind, JsonView object) {
    if (&kind == &kRuntimeClasses) AddRuntimeClass(object, defaults);
    if (&kind == &kLimitRanges) AddLimitRange(object, defaults);
    if (!pod && &kind == &kPods && ReadName(object) == name) pod = DecodePod(object, defaults);
  };
  const Ledger ledger =
      observer.BuildLedger(observer.Observe({.host = !pod || pod->node == observer.options().node_name, .tap = {tap}}));
  if (!pod)
    throw std::runtime_error("there is no " + name.Subject() +
                             (ledger.snapshot().pods ? "" : " to be seen: " + ledger.snapshot().pods.error()));
  if (!pod->validity) throw std::runtime_error(name.Subject() + ": " + pod->validity.error());

  PodFacts facts{*pod, ledger};
  const auto entry = std::ranges::find_if(
      ledger.pods, [&name](const PodEntry& each) { return each.pod != nullptr && each.name == name; });
  if (entry != ledger.pods.end()) {
    facts.entry = &*entry;
    facts.use = entry->measured.use;
    facts.enforcement = entry->enforcement;
    if (ledger.scan->managers) facts.managers = *ledger.scan->managers;
  }
  if (!facts.managers && api != nullptr && !pod->node.empty()) AddPublished(*api, facts);
  return ExplainPod(facts, StyleFor(observer.options()));
}

}  // namespace

ExitCode RunExplain(const Options& options) {
  Observer observer(options);
  Show(options, [&] { return Explain(observer, NameOf(options)); });
  return kExitSuccess;
}

}  // namespace nodeledger
