#include "collectors/objects/cluster_watch.h"

#include "collectors/objects/cluster_objects.h"
#include "collectors/objects/core_kinds.h"

namespace nodeledger {
namespace {

using kube::WatchHealth;
using Standing = WatchTracker::Standing;

constexpr std::chrono::seconds kLongestLag(4);

WatchState StateOfWatch(const WatchHealth& health) {
  return {health.has_listed && !health.error, health.error && health.error->IsRefusal(), health.answered_since};
}

Failure FailureOfWatch(const WatchHealth& health) {
  return {health.error ? health.error->what() : "the API server has not answered yet"};
}

}  // namespace

ClusterWatch::ClusterWatch(kube::Cluster& cluster, const std::string& node_name, const std::function<void()>& on_change)
    : store_({&kPods, &kNodes}, {.pods = {.own_node = node_name, .charges = false}, .on_change = on_change}),
      pod_watch_(kube::StartReflecting(cluster, PodsOfNode(node_name), store_.FeedOf(kPods))),
      node_watch_(kube::StartReflecting(cluster, NodeNamed(node_name), store_.FeedOf(kNodes))) {}

CacheStatus ClusterWatch::Fill(Snapshot& snapshot) {
  auto [contents, health] = store_.Read();
  const WatchHealth& pods = health[0].second;
  const WatchHealth& node = health[1].second;
  const Instant now = std::chrono::steady_clock::now();
  const Standing of_pods = pods_tracker_.Next(StateOfWatch(pods), StateOfWatch(node), now);
  const Standing of_node = node_tracker_.Next(StateOfWatch(node), StateOfWatch(pods), now);

  if (pods.has_listed && of_pods != Standing::kFailed) {
    snapshot.findings = std::move(contents.cluster.findings);
    snapshot.pods = std::move(contents.own_pods);
  } else {
    snapshot.pods = FailureOfWatch(pods);
  }
  // A Node hardly changes, so the listed copy is good enough even if the watch is forbidden.
  if (contents.nodes.empty()) {
    snapshot.node = node.has_listed ? NoSuchNode(snapshot.node_name) : FailureOfWatch(node);
  } else {
    snapshot.node = *contents.nodes.front();
    node_was_seen_ = true;
  }

  if (of_pods == Standing::kBehind || of_node == Standing::kBehind) {
    const WatchHealth& behind = of_pods == Standing::kBehind ? pods : node;
    return {false, behind.error ? FailureOfWatch(behind) : Status()};
  }
  // Publishing now would leave an object without an owner, for a node that no longer exists.
  if (node_was_seen_ && !snapshot.node)
    return {false, Failure{"the Node has been deleted; waiting for it to register again"}};
  return {};
}

void ClusterWatch::NoteDisagreement(bool disagrees) {
  const Instant now = std::chrono::steady_clock::now();
  if (!disagrees) disagreeing_since_.reset();
  if (!disagreeing_since_) has_reconnected_ = false;
  if (disagrees && !disagreeing_since_) disagreeing_since_ = now;
  if (disagrees && now - *disagreeing_since_ > kLongestLag && !std::exchange(has_reconnected_, true))
    store_.FeedOf(kPods).Reconnect();
}

}  // namespace nodeledger
