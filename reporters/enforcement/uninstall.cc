#include "reporters/enforcement/uninstall.h"

#include <algorithm>
#include <thread>

#include "kube/http.h"
#include "reporters/enforcement/cap_text.h"
#include "reporters/events/queue.h"
#include "reporters/usage/node_usage_wire.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

constexpr std::chrono::seconds kPauseBetweenLooks(2);

bool MayHaveCaps(JsonView node_usage) {
  const JsonView spec = node_usage["spec"];
  return spec["enforcement"].Text() == "On" ||
         std::ranges::any_of(spec["pods"].Items(), [](JsonView pod) { return pod["cap"] && !pod["dryRun"].Boolean(); });
}

// A DaemonSet's containers restart after they exit, so the successful exit may be in lastState.
bool HasReleased(JsonView pod) {
  const auto has_succeeded = [](JsonView container) {
    return container["state"]["terminated"]["exitCode"].Integer(-1) == 0 ||
           container["lastState"]["terminated"]["exitCode"].Integer(-1) == 0;
  };
  return pod["metadata"]["labels"]["app.kubernetes.io/component"].Text() == "release" &&
         !pod["metadata"]["deletionTimestamp"] &&
         std::ranges::any_of(pod["status"]["containerStatuses"].Items(), has_succeeded);
}

}  // namespace

std::set<std::string> AwaitRelease(kube::ApiClient& client, const std::string& ns, Duration timeout) {
  std::set<std::string> pending;
  const auto add_node = [&pending](JsonView usage) {
    if (MayHaveCaps(usage)) pending.insert(usage["metadata"]["name"].Text());
  };
  client.List({kNodeUsagesPath}, "", {[&pending] { pending.clear(); }, add_node});
  const auto released_node = [](JsonView pod) { return HasReleased(pod) ? pod["spec"]["nodeName"].Text() : ""; };
  const Instant deadline = std::chrono::steady_clock::now() + timeout;
  while (!pending.empty()) {
    for (const std::string& node :
         kube::ListAs(client, {"/api/v1/namespaces/" + kube::UrlEncode(ns) + "/pods"}, released_node))
      pending.erase(node);
    if (pending.empty() || std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(kPauseBetweenLooks);
  }
  return pending;
}

void AnnounceLiftedCaps(kube::ApiClient& client) {
  // Event timestamps are in whole seconds, so resourceVersion breaks ties.
  using Order = std::pair<std::string, std::optional<std::uint64_t>>;
  std::map<std::pair<std::string, std::string>, std::pair<Order, Event>> latest;  // by namespace and the pod's UID
  const std::string selector =
      kube::FieldEquals("source", kube::kFieldManager) + ',' + kube::FieldEquals("involvedObject.kind", "Pod");
  const auto add_event = [&latest](JsonView stored) {
    const JsonView pod = stored["involvedObject"];
    const Event event{.ns = stored["metadata"]["namespace"].Text(),
                      .subject = {"v1", "Pod", pod["name"].Text(), pod["uid"].Text()},
                      .reason = stored["reason"].Text()};
    if (event.reason != kCappedReason && event.reason != kCapLiftedReason) return;
    const Order order{stored["lastTimestamp"].Text(),
                      ParseNumber<std::uint64_t>(stored["metadata"]["resourceVersion"].Text())};
    if (auto& known = latest[{event.ns, event.subject.uid}]; known.first < order) known = {order, event};
  };
  client.List({"/api/v1/events", selector}, "", {[&latest] { latest.clear(); }, add_event});
  for (const auto& [pod, last] : latest) {
    if (last.second.reason != kCappedReason) continue;
    EventQueue queue;
    queue.Push({last.second.ns, last.second.subject, false, kCapLiftedReason, kCapLiftedMessage, WallClockNow()});
    try {
      queue.Deliver(client);
    } catch (const kube::ApiError& error) {
      if (!error.IsRefusal()) throw;  // a refusal means that the namespace is being deleted
    }
  }
}

}  // namespace nodeledger
