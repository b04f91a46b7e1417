#include "accounting/signals/node_tracker.h"

namespace nodeledger {
namespace {

// A report seen for the first time gets its age from the API server's timestamp. Otherwise a new leader would take a
// dead node's old report for a fresh one.
Duration AgeAtFirstSight(const NodeUsage& usage, WallTime now) {
  // Subtract a second, because both times are truncated to whole seconds.
  return std::clamp<std::chrono::seconds>(now - usage.written.value_or(now) - std::chrono::seconds(1), {},
                                          std::chrono::days(1));
}

}  // namespace

void NodeTracker::Update(const ClusterSnapshot& cluster, Findings& findings) {
  now_ = cluster.taken;
  std::unordered_map<std::string, Track> earlier = std::exchange(tracks_, {});
  for (const std::shared_ptr<const NodeUsage>& usage : cluster.node_usages) {
    Track& track = tracks_[usage->node] = std::move(earlier[usage->node]);
    if (!track.latest || track.latest->revision != usage->revision)
      track.arrived = now_ - (track.latest ? Duration() : AgeAtFirstSight(*usage, cluster.wall_time));
    track.latest = usage;
    if (!usage->report)
      findings.push_back({Severity::kError, "invalid-object", "NodeUsage/" + usage->node, usage->report.error()});
  }
}

NodeTracker::ReportState NodeTracker::Of(const std::string& node) const {
  const auto found = tracks_.find(node);
  if (found == tracks_.end() || !found->second.latest->report) return {};
  const Track& track = found->second;
  const NodeReport& report = *track.latest->report;
  return {&report, now_ - track.arrived <= StaleAfter(report)};
}

std::vector<std::string> NodeTracker::StaleNodes() const {
  std::vector<std::string> stale;
  for (const auto& [node, track] : tracks_) {
    if (!Of(node).is_fresh) stale.push_back(node);
  }
  std::ranges::sort(stale);
  return stale;
}

bool NodeTracker::HasStaleNodes() const {
  return std::ranges::any_of(tracks_, [this](const auto& track) { return !Of(track.first).is_fresh; });
}

}  // namespace nodeledger
