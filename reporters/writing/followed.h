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
  bool NoteWatched(Pointer now) {
    // Only a restore of etcd makes the watch's own copy go back.
    if (IsEarlier(now, watched_)) was_overtaken_ = true;
    const bool is_news = std::exchange(watched_, now) != now;
    if (!std::exchange(was_overtaken_, false) && (!is_news || IsEarlier(now, stored_))) return false;
    const bool is_echo = now && stored_ && now->revision == stored_->revision;
    stored_ = std::move(now);
    return !is_echo;
  }

  // Takes the reply to our write, or null after a delete.
  void NoteWritten(Pointer reply) {
    was_overtaken_ = IsEarlier(reply, watched_);
    stored_ = std::move(reply);
  }

  // Our last write may have been undone, so the next round goes by the watch's copy.
  void DoubtLastWrite() { was_overtaken_ = true; }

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
