#include "reporters/topology/keeper.h"

#include <fmt/format.h>

#include <algorithm>

#include "reporters/objects.h"
#include "support/log.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using kube::ApiError;

constexpr int kMostConflicts = 5;
constexpr std::size_t kVersionsRemembered = 32;
constexpr std::size_t kDifferencesLogged = 12;

constexpr const char* kSleptFor = "k8stopoawareschedwg/sleep-duration";
constexpr const char* kInterval = "k8stopoawareschedwg/update-interval";

std::string Seconds(Duration time) {
  return std::to_string(std::chrono::round<std::chrono::seconds>(time).count()) + 's';
}

// The versions of one object are numbers that rise.
bool IsEarlier(const std::string& version, const std::string& other) {
  const std::optional<std::uint64_t> number = ParseNumber<std::uint64_t>(version);
  return number && number < ParseNumber<std::uint64_t>(other);
}

std::string WriterName(const std::string& writer) { return writer.empty() ? "something else" : writer; }

std::string Summarise(const std::vector<Difference>& differences) {
  std::vector<std::string> parts;
  for (const Difference& difference : differences) {
    if (parts.size() == kDifferencesLogged) {
      parts.push_back(fmt::format("and {} more", differences.size() - parts.size()));
      break;
    }
    const bool is_digest = difference.to.starts_with("pfp");
    parts.push_back(is_digest ? "the set of pods"
                              : fmt::format("{} {} -> {}", difference.what, difference.from, difference.to));
  }
  return parts.empty() ? "no figure changed" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

void TopologyKeeper::NoteVersion(const std::string& version) {
  if (version.empty() ? stored_.has_value() : std::ranges::count(seen_versions_, version) == 0) Doubt();
}

std::optional<Instant> TopologyKeeper::yields_until() const {
  return is_yielding_ ? std::optional(contention_.yield_until()) : std::nullopt;
}

void TopologyKeeper::Remember(std::optional<StoredTopology> stored) {
  stored_ = std::move(stored);
  if (stored_ && settings_.timing_interval)
    std::erase_if(stored_->stale_annotations,
                  [](const std::string& name) { return name == kSleptFor || name == kInterval; });
  is_known_ = true;
  if (stored_) seen_versions_.push_back(stored_->version);
  if (seen_versions_.size() > kVersionsRemembered) seen_versions_.pop_front();
}

void TopologyKeeper::NoteUnconfirmed(const std::shared_ptr<const TopologyObject>& object) {
  if (unconfirmed_.empty() || unconfirmed_.back() != object) unconfirmed_.push_back(object);
  if (unconfirmed_.size() > kVersionsRemembered) unconfirmed_.pop_front();
}

bool TopologyKeeper::IsOurWork(const StoredTopology& stored) const {
  const auto is_shown = [&stored](const auto& object) { return object && stored.Shows(*object); };
  // A webhook may have altered the write, but then it still carries our name alone.
  return is_shown(published_) || std::ranges::any_of(unconfirmed_, is_shown) ||
         (!unconfirmed_.empty() && stored.is_ours && stored.writer.empty());
}

void TopologyKeeper::Refresh(const std::string& name) {
  std::optional<StoredTopology> now = FetchTopology(client_, name);
  const bool moved = (now ? now->version : "") != (stored_ ? stored_->version : "");
  if (now && stored_ && IsEarlier(now->version, stored_->version)) {
    Log(LogLevel::kWarning, fmt::format("the API server's store went back in time, from version {} to {}; if etcd was "
                                        "restored, restart every API server, or its watches stay silent",
                                        stored_->version, now->version));
    seen_versions_.clear();  // they will be used again
    repair_cause_ = "the store went back in time";
  } else if (moved && published_ && !(now && IsOurWork(*now))) {
    contention_.NoteOverwrite(now ? now->writer : "", std::chrono::steady_clock::now());
    repair_cause_ = now ? WriterName(now->writer) + " changed it" : "it was deleted";
  }
  Remember(std::move(now));
}

void TopologyKeeper::Reconcile(const std::shared_ptr<const TopologyObject>& object, const Occasion& occasion,
                               PublishStatus& status) {
  const TopologyObject& wanted = *object;
  is_yielding_ = false;
  for (int conflicts = 0;; ++conflicts) {
    if (!is_known_) Refresh(wanted.name);
    if (settings_.shadow) return Shadow(wanted, status);
    if (stored_ && stored_->Shows(wanted)) {
      std::erase(unconfirmed_, object);
      break;
    }
    if (std::chrono::steady_clock::now() < contention_.yield_until()) {
      is_yielding_ = true;
      status.problem = WriterName(contention_.rival()) +
                       " keeps writing or deleting this node's NodeResourceTopology, so " +
                       "nodeledger has backed off; stop that writer, or compare with --shadow";
      return;
    }
    try {
      Write(wanted, occasion, status);
      break;
    } catch (const ApiError& error) {
      // Even a write that timed out may have landed.
      Doubt();
      if (error.IsPassing()) NoteUnconfirmed(object);
      const bool was_overtaken = error.status() == kube::kConflict || (error.status() == kube::kNotFound && stored_);
      if (!was_overtaken || conflicts == kMostConflicts) throw;
    }
  }
  published_ = object;
  repair_cause_.clear();
  status.problem.clear();
}

void TopologyKeeper::Write(TopologyObject wanted, const Occasion& occasion, PublishStatus& status) {
  const Instant start = std::chrono::steady_clock::now();
  if (settings_.timing_interval)
    wanted.annotations = {{kSleptFor, Seconds(start - last_write_)}, {kInterval, Seconds(*settings_.timing_interval)}};
  const JsonDocument reply = stored_ ? Update(*stored_, wanted, status) : Create(wanted);
  last_write_ = std::chrono::steady_clock::now();
  status.NoteWrite();
  unconfirmed_.clear();  // each named a version that is gone now
  PublishStatus::Writes& writes = status.by_trigger[occasion.trigger];
  ++(stored_ ? writes.updates : writes.creates);
  writes.last_took = last_write_ - start;
  const std::string cause = repair_cause_.empty() ? occasion.text : repair_cause_;
  Log(LogLevel::kInfo, stored_ ? fmt::format("updated the NodeResourceTopology ({}): {}", cause,
                                             Summarise(Compare(stored_->object, wanted)))
                               : fmt::format("created the NodeResourceTopology ({})", cause));
  // A webhook or an old CRD may alter what we send. Take the write for done, or we would repeat it for ever.
  Remember(StoredTopology{std::move(wanted), reply.root()["metadata"]["resourceVersion"].Text()});
}

JsonDocument TopologyKeeper::Create(const TopologyObject& wanted) {
  try {
    return client_.Create(kTopologiesPath, TopologyJson(wanted).Compact());
  } catch (const ApiError& error) {
    throw NamingMissingCrd(error, "NodeResourceTopology");
  }
}

// Roles made for other exporters grant only one of patch and update.
JsonDocument TopologyKeeper::Update(const StoredTopology& stored, const TopologyObject& wanted, PublishStatus& status) {
  const std::string path = TopologyPath(wanted.name);
  const std::string patch = TopologyPatch(stored, wanted);
  for (bool is_last_try = false;; is_last_try = true) {
    try {
      if (prefers_update_) {
        const JsonDocument current = client_.Get(path);
        return client_.Replace(path, ApplyMergePatch(current.root().Serialize(), patch));
      }
      JsonDocument reply = client_.MergePatch(path, patch);
      status.patch_sizes.Observe(static_cast<double>(patch.size()) / static_cast<double>(client_.last_reply_size()));
      return reply;
    } catch (const ApiError& error) {
      if (!prefers_update_) ++status.patch_failures;
      if (error.status() != kube::kForbidden) throw;
      prefers_update_ = !prefers_update_;
      if (is_last_try) throw;
    }
  }
}

void TopologyKeeper::Shadow(const TopologyObject& ours, PublishStatus& status) {
  std::string report = "there is no NodeResourceTopology to compare with";
  status.shadow_differences.reset();
  if (stored_) {
    const std::vector<std::string> differences = CompareWithPeer(stored_->object, ours);
    status.shadow_differences = differences.size();
    report = differences.empty()
                 ? "our figures agree with those of " + WriterName(stored_->writer)
                 : fmt::format("{} differs from us: {}", WriterName(stored_->writer), fmt::join(differences, "; "));
  }
  if (report != last_shadow_report_) Log(LogLevel::kInfo, "shadow: " + report);
  last_shadow_report_ = report;
  status.problem.clear();
}

}  // namespace nodeledger
