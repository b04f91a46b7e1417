#include "collectors/objects/cluster_watch.h"

#include "collectors/objects/object_lister.h"
#include "collectors/objects/pod_decoder.h"

namespace nodeledger {
namespace {

using kube::WatchHealth;

// Longer than a watch takes to retry.
constexpr std::chrono::seconds kPatience(10);

constexpr std::chrono::seconds kLongestLag(4);

enum class Standing { kCurrent, kBehind, kFailed };

Standing StandingOf(const WatchHealth& own, const WatchHealth& other, std::optional<Instant>& behind_since) {
  const bool is_current = own.has_listed && !own.error;
  if (is_current || (own.error && own.error->IsRefusal())) {
    behind_since.reset();
    return is_current ? Standing::kCurrent : Standing::kFailed;
  }
  const Instant now = std::chrono::steady_clock::now();
  if (!behind_since) behind_since = now;
  const bool alone = other.answered_since && now - std::max(*behind_since, *other.answered_since) > kPatience;
  return alone ? Standing::kFailed : Standing::kBehind;
}

std::string ErrorOf(const WatchHealth& health) {
  return health.error ? health.error->what() : "the API server has not answered yet";
}

}  // namespace

ClusterWatch::ClusterWatch(kube::Cluster& cluster, const std::string& node_name, const std::function<void()>& on_change)
    : pods_(
          cluster, PodsOfNode(node_name), [](JsonView pod) { return DecodePod(pod); }, on_change),
      nodes_(cluster, NodeNamed(node_name), DecodeNode, on_change) {}

ClusterWatch::Status ClusterWatch::Fill(Snapshot& snapshot) {
  auto pods = pods_.Read();
  const auto nodes = nodes_.Read();
  const Standing of_pods = StandingOf(pods.health, nodes.health, pods_behind_since_);
  const Standing of_node = StandingOf(nodes.health, pods.health, node_behind_since_);

  if (pods.health.has_listed && of_pods != Standing::kFailed) {
    for (const auto& pod : pods.objects) {
      if (!pod->defect.empty())
        snapshot.findings.push_back({Severity::kError, "invalid-object", pod->name.Subject(), pod->defect});
    }
    snapshot.pods = std::move(pods.objects);
  } else {
    snapshot.pods = Failure{ErrorOf(pods.health)};
  }
  // A Node hardly changes, so a list will do where it may not be watched.
  if (nodes.objects.empty()) {
    snapshot.node = nodes.health.has_listed ? NoSuchNode(snapshot.node_name) : Failure{ErrorOf(nodes.health)};
  } else {
    snapshot.node = *nodes.objects.front();
    node_was_seen_ = true;
  }

  if (of_pods == Standing::kBehind || of_node == Standing::kBehind) {
    const WatchHealth& behind = of_pods == Standing::kBehind ? pods.health : nodes.health;
    return {false, behind.error ? ErrorOf(behind) : ""};
  }
  // Publishing now would leave an object without an owner, for a node that no longer exists.
  if (node_was_seen_ && !snapshot.node) return {false, "the Node has been deleted; waiting for it to register again"};
  return {};
}

void ClusterWatch::NoteDisagreement(bool disagrees) {
  const Instant now = std::chrono::steady_clock::now();
  if (!disagrees) disagreeing_since_.reset();
  if (!disagreeing_since_) has_reconnected_ = false;
  if (disagrees && !disagreeing_since_) disagreeing_since_ = now;
  if (disagrees && now - *disagreeing_since_ > kLongestLag && !std::exchange(has_reconnected_, true)) pods_.Reconnect();
}

}  // namespace nodeledger
