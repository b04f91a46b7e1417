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

// A pod's cgroup, as far as capping reads it. The sample has its identity and its CPU counters.
struct CpuState {
  CgroupSample sample;
  CpuMax max;
  std::chrono::microseconds burst{};
};

// All that it takes to undo a cap, even in another process.
struct SavedCap {
  std::string path;
  std::uint64_t inode = 0;
  CpuMax original;
  std::vector<CpuMax> ours;  // the file may hold any of these by our doing

  // Only a value that is still ours is undone.
  [[nodiscard]] bool IsInForce(const CpuState& now) const;
  bool operator==(const SavedCap&) const = default;
};

// Decides what is written to one pod's cpu.max, and keeps track of whose value is there.
class CapGuard {
 public:
  // Call first with each reading. `declared` is the pod's own CPU limit, whose change explains a new value.
  void Observe(const CpuState& now, const std::optional<Quantity>& declared, Instant time);

  // What to write so that the pod has this cap, or none; empty if nothing. saved() must be on disk before that.
  std::optional<CpuMax> Aim(const std::optional<Quantity>& cap, Quantity request, const CpuState& now);

  // What was to be written may not be there, through nobody else's doing.
  void NoteFailure() { has_failed_ = true; }

  [[nodiscard]] const std::optional<SavedCap>& saved() const { return saved_; }
  [[nodiscard]] CpuMax Original(const CpuState& now) const { return saved_ ? saved_->original : now.max; }

  // Someone has replaced our value four times within five minutes.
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
