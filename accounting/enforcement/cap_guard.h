#pragma once

#include <deque>
#include <string>
#include <vector>

#include "accounting/usage/cgroup_sample.h"

namespace nodeledger {

// The value of cpu.max.
struct CpuMax {
  std::optional<std::chrono::microseconds> quota;  // empty is unlimited
  std::chrono::microseconds period{};

  [[nodiscard]] std::optional<Quantity> Cpus() const;
  bool operator==(const CpuMax&) const = default;
};

// What capping reads from a pod's cgroup. `sample` has only the cgroup's identity and its CPU counters.
struct CpuState {
  CgroupSample sample;
  CpuMax max;
  std::chrono::microseconds burst{};
};

// Everything needed to undo a cap, even from another process.
struct SavedCap {
  std::string path;
  std::uint64_t inode = 0;
  CpuMax original;
  std::vector<CpuMax> ours;  // the values that we may have left in cpu.max

  // True if this is the same cgroup and cpu.max still has a value that we wrote. Only then may the cap be undone.
  [[nodiscard]] bool IsInForce(const CpuState& now) const;
  bool operator==(const SavedCap&) const = default;
};

// Decides what to write to one pod's cpu.max, and tracks whether the current value is ours or another writer's.
class CapGuard {
 public:
  // Call with each new reading, before ValueToWrite. `declared` is the pod's own CPU limit. If that limit has changed,
  // a new value in cpu.max is a resize, and does not count as an overwrite.
  void Observe(const CpuState& now, const std::optional<Quantity>& declared, Instant time);

  // Returns the cpu.max value that applies `cap`, or that removes our cap if `cap` is empty. Returns nothing if no
  // write is needed. The caller must store saved() on disk before it writes the value.
  std::optional<CpuMax> ValueToWrite(const std::optional<Quantity>& cap, Quantity request, const CpuState& now);

  // Call when our read or write failed, so that an unexpected value in cpu.max is not blamed on another writer.
  void NoteFailure() { has_failed_ = true; }

  [[nodiscard]] const std::optional<SavedCap>& saved() const { return saved_; }
  [[nodiscard]] CpuMax Original(const CpuState& now) const { return saved_ ? saved_->original : now.max; }

  // True if another writer has replaced our value four times within five minutes.
  [[nodiscard]] bool IsContended() const;
  void ForgetOverwrites() { overwrites_.clear(); }

 private:
  std::optional<SavedCap> saved_;
  std::optional<Quantity> declared_;
  bool is_undoing_ = false;
  bool has_failed_ = false;
  std::deque<Instant> overwrites_;
};

}  // namespace nodeledger
