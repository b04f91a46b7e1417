#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "kube/metadata.h"
#include "reporters/publishing/contention.h"
#include "reporters/publishing/objects.h"
#include "reporters/publishing/reconciler.h"
#include "reporters/publishing/stored_state.h"
#include "support/clock.h"
#include "support/guarded.h"
#include "support/log.h"

namespace nodeledger {

// Keeps a node's API object equal to what we want to publish, in as few requests as possible.
// Each write carries the last seen resourceVersion, so another writer causes a conflict.
// The keeper repairs a stray edit, but backs off from a program that keeps writing.
// It never deletes the object: schedulers ignore one that is created after they start.
//
// `Format` only encodes and compares. It must provide:
//   Object                          what we publish; it has operator==
//   Stored                          the object as the server has it: a StoredState with Shows(const Object&)
//   kKind, kCollection              such as "NodeUsage", and the path of the collection
//   Decode(json) -> Stored
//   Encode(object) -> JsonOutput    the whole object
//   Patch(stored, object)           a merge patch with `stored.version` as its resourceVersion
//   Written(object, version)        the Stored after our own write
//   DescribeChange(stored, object)  for the log
template <typename Format>
class ObjectKeeper : public Reconciler {
 public:
  using Object = typename Format::Object;
  using Stored = typename Format::Stored;

  // `name` is the object's name. `clock` must outlive the keeper.
  ObjectKeeper(Format format, const std::string& name, const Clock& clock = Clock::Real())
      : format_(std::move(format)),
        name_(name),
        path_(kube::ObjectPath(Format::kCollection, name)),
        clock_(clock),
        next_poll_(clock.Now() + kPollInterval) {}

  // Sets what should be published. With nullopt, the stored object is left alone. Any thread may call this.
  // Returns true if the offer changed. The caller must then wake the publisher.
  bool Offer(std::optional<Object> object, const PublishReason& reason) {
    return offer_.With([&](Offered& offer) {
      if (offer.object ? object == *offer.object : !object) return false;
      offer = {object ? std::make_shared<const Object>(*std::move(object)) : nullptr, reason, true};
      return true;
    });
  }

  [[nodiscard]] kube::Collection Selector() const {
    return {Format::kCollection, kube::FieldEquals("metadata.name", name_)};
  }

  void Prepare(kube::Api& api) override { Refresh(api); }

  Turn Reconcile(kube::Api& api, const WatchNews& watch, PublishStatus& status) override {
    const Offered offer = offer_.With([](Offered& held) { return std::exchange(held, {held.object, held.reason}); });
    const Instant now = clock_.Now();
    if (IsUnseenVersion(watch.version) || now >= next_poll_ || (watch.is_failing && !offer.is_new)) Invalidate();
    // A new offer postpones the poll, because a write carries the resourceVersion and so detects changes too.
    if (now >= next_poll_ || offer.is_new) next_poll_ = now + kPollInterval;
    if (!offer.object) return {};
    const bool is_done = Publish(api, offer, status);
    return {true, is_done ? next_poll_ : std::min(contention_.yield_until(), next_poll_)};
  }

 protected:
  // Runs before each write, once the stored object is known. A read-only keeper returns false.
  virtual bool MayWrite(const std::optional<Stored>& /*stored*/, const Object& /*wanted*/, PublishStatus& /*status*/) {
    return true;
  }

 private:
  // Poll as well as watch, because RBAC may forbid the watch, and a watch stays silent after etcd is restored.
  static constexpr std::chrono::seconds kPollInterval{60};
  static constexpr int kMostConflicts = 5;
  static constexpr std::size_t kVersionsRemembered = 32;

  struct Offered {
    std::shared_ptr<const Object> object;
    PublishReason reason;
    bool is_new = false;
  };

  void Invalidate() { is_known_ = false; }

  [[nodiscard]] bool IsUnseenVersion(const std::optional<std::string>& version) const {
    return version && (version->empty() ? stored_.has_value() : std::ranges::count(seen_versions_, *version) == 0);
  }

  void Remember(std::optional<Stored> stored) {
    stored_ = std::move(stored);
    is_known_ = true;
    if (stored_) seen_versions_.push_back(stored_->version);
    if (seen_versions_.size() > kVersionsRemembered) seen_versions_.pop_front();
  }

  void NoteUnconfirmed(const std::shared_ptr<const Object>& object) {
    if (unconfirmed_.empty() || unconfirmed_.back() != object) unconfirmed_.push_back(object);
    if (unconfirmed_.size() > kVersionsRemembered) unconfirmed_.pop_front();
  }

  [[nodiscard]] bool IsOurWork(const Stored& stored) const {
    const auto is_shown = [&stored](const auto& object) { return object && stored.Shows(*object); };
    // A mutating webhook may have altered our write, but then we are still the only field manager of the content.
    return is_shown(published_) || std::ranges::any_of(unconfirmed_, is_shown) ||
           (!unconfirmed_.empty() && stored.is_ours && stored.writer.empty());
  }

  void Refresh(kube::Api& api) {
    const std::optional<JsonDocument> found = kube::FindObject(api, path_);
    std::optional<Stored> now = found ? std::optional(format_.Decode(found->root())) : std::nullopt;
    const bool has_moved = (now ? now->version : "") != (stored_ ? stored_->version : "");
    if (now && stored_ && kube::IsEarlierVersion(now->version, stored_->version)) {
      Log(LogLevel::kWarning, fmt::format("the API server's store went back in time, from version {} to {}; if etcd "
                                          "was restored, restart every API server, or its watches stay silent",
                                          stored_->version, now->version));
      seen_versions_.clear();  // the API server will reuse these resourceVersions
      repair_cause_ = "the store went back in time";
    } else if (has_moved && published_ && !(now && IsOurWork(*now))) {
      contention_.NoteOverwrite(now ? now->writer : "", clock_.Now());
      repair_cause_ = now ? WriterName(now->writer) + " changed it" : "it was deleted";
    }
    Remember(std::move(now));
  }

  // Returns false if we have backed off from another writer.
  bool Publish(kube::Api& api, const Offered& offer, PublishStatus& status) {
    for (int conflicts = 0;; ++conflicts) {
      if (!is_known_) Refresh(api);
      if (!MayWrite(stored_, *offer.object, status)) return true;
      if (stored_ && stored_->Shows(*offer.object)) {
        std::erase(unconfirmed_, offer.object);
        break;
      }
      if (clock_.Now() < contention_.yield_until()) {
        status.health = Failure{fmt::format(
            "{} keeps writing or deleting this node's {}, so nodeledger has backed off; stop that writer, or compare "
            "with --shadow",
            WriterName(contention_.rival()), Format::kKind)};
        return false;
      }
      if (TryToWrite(api, offer, conflicts < kMostConflicts, status)) break;
    }
    published_ = offer.object;
    repair_cause_.clear();
    status.health = {};
    return true;
  }

  // Returns false if another write came first and `may_retry` is set. Any other failure throws.
  bool TryToWrite(kube::Api& api, const Offered& offer, bool may_retry, PublishStatus& status) {
    try {
      Write(api, *offer.object, offer.reason, status);
      return true;
    } catch (const kube::ApiError& error) {
      // Even a write that timed out may have been applied.
      Invalidate();
      if (error.IsTransient()) NoteUnconfirmed(offer.object);
      const bool was_overtaken = error.status() == kube::kConflict || (error.status() == kube::kNotFound && stored_);
      if (!was_overtaken || !may_retry) throw;
      return false;
    }
  }

  void Write(kube::Api& api, const Object& wanted, const PublishReason& reason, PublishStatus& status) {
    const Instant start = clock_.Now();
    const JsonDocument reply =
        stored_ ? writer_.Apply(api, path_, format_.Patch(*stored_, wanted), status)
                : CreateObject(api, Format::kKind, Format::kCollection, format_.Encode(wanted).Compact());
    status.NoteWrite();
    unconfirmed_.clear();  // their resourceVersions are now stale, so they can no longer be applied
    PublishStatus::Writes& writes = status.by_trigger[reason.trigger];
    ++(stored_ ? writes.updates : writes.creates);
    writes.last_took = clock_.Now() - start;

    const std::string cause = repair_cause_.empty() ? reason.text : repair_cause_;
    Log(LogLevel::kInfo,
        stored_ ? fmt::format("updated the {} ({}): {}", Format::kKind, cause, format_.DescribeChange(*stored_, wanted))
                : fmt::format("created the {} ({})", Format::kKind, cause));
    // A webhook or an old CRD may alter what we send. Count the write as done, or we would repeat it for ever.
    Remember(format_.Written(wanted, reply.root()["metadata"]["resourceVersion"].Text()));
  }

  Format format_;
  const std::string name_;
  const std::string path_;
  const Clock& clock_;
  Guarded<Offered> offer_;

  // The publisher's thread alone uses these.
  PatchWriter writer_;
  Instant next_poll_;
  bool is_known_ = false;
  std::optional<Stored> stored_;
  std::deque<std::string> seen_versions_;  // a watch can lag behind our own writes
  std::shared_ptr<const Object> published_;
  std::deque<std::shared_ptr<const Object>> unconfirmed_;  // failed writes that the server may still apply
  std::string repair_cause_;
  Contention contention_;
};

}  // namespace nodeledger
