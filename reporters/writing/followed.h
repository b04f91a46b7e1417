#pragma once

#include <memory>
#include <utility>

#include "kube/api_error.h"

namespace nodeledger {

// What is known of one API object that we both write and watch: the later of our own last write and the watch's copy.
// `Stored` has a `revision`.
template <typename Stored>
class Followed {
 public:
  using Pointer = std::shared_ptr<const Stored>;

  // Null if the object does not exist.
  [[nodiscard]] const Pointer& stored() const { return stored_; }
  [[nodiscard]] bool IsGone() const { return !stored_ && !watched_; }

  // Call in each round, with the watch's copy or null. True if that shows a change that we did not make.
  // A copy from a new list is believed even if it is older than our write, which a restore of etcd may have undone.
  bool NoteWatched(Pointer now, bool is_from_new_list) {
    const bool is_news = std::exchange(watched_, now) != now;
    const bool is_believed = std::exchange(was_overtaken_, false) || is_from_new_list;
    if (!is_believed && (!is_news || IsEarlier(now, stored_))) return false;
    const bool is_echo = now && stored_ && now->revision == stored_->revision;
    stored_ = std::move(now);
    return !is_echo;
  }

  // Takes the reply to our write, or null after a delete.
  void NoteWritten(Pointer reply) {
    was_overtaken_ = IsEarlier(reply, watched_);
    stored_ = std::move(reply);
  }

  // True if the error means that someone else has changed or deleted the object. The watch will show that soon.
  bool NoteIfOvertaken(const kube::ApiError& error) {
    was_overtaken_ = error.status() == kube::kConflict || (error.status() == kube::kNotFound && stored_);
    return was_overtaken_;
  }

 private:
  static bool IsEarlier(const Pointer& a, const Pointer& b) {
    return a && b && a->revision.uid == b->revision.uid && a->revision.generation < b->revision.generation;
  }

  Pointer watched_;
  Pointer stored_;
  bool was_overtaken_ = false;
};

}  // namespace nodeledger
