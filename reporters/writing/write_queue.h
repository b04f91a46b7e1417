#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "kube/api.h"
#include "kube/backoff.h"
#include "reporters/publishing/write_status.h"
#include "support/clock.h"

namespace nodeledger {

// The classes of the aggregator's writes. Each has a share of the write rate, so that none can starve another.
enum class Lane : std::uint8_t {
  kRenewal,
  kTotals,
  kBudget,
  kCondition,
  kInherited,
  kCreation,
  kAck,
  kRoutine,
  kHistory
};
inline constexpr std::size_t kLaneCount = 9;
const char* NameOf(Lane lane);

// One write, with all that it sends.
struct Write {
  using Then = std::function<void()>;

  // Runs on a writer's thread, so it must own what it uses. It may throw kube::ApiError or FieldError.
  // Its result runs on the round's thread, in the next round.
  std::function<Then(kube::Api&)> send;
  // Runs on the round's thread instead, if `send` throws. True if the error is no failure, as a conflict often is not.
  std::function<bool(const kube::ApiError&)> excuses = [](const kube::ApiError& /*error*/) { return false; };
  bool is_counted = true;  // false if it writes no object of the target's kind
};

// The object that a write is for. `status` counts the writes of its kind, and must outlive the queue.
struct WriteTarget {
  Lane lane;
  std::string key;  // names the object; it has at most one write under way
  WriteStatus* status;
};

// Stands between the aggregator's rounds and the threads that write. Each round offers every write that is due, and
// takes back those of the last round that were not sent. So no write carries figures that are older than a round, and
// the memory of a backlog is bounded.
// One thread runs the rounds. Any thread may call SendNext.
class WriteQueue {
 public:
  struct Backlog {
    std::size_t writes = 0;
    Duration longest_wait{};
  };

  explicit WriteQueue(int writes_per_second) : gap_(Duration(std::chrono::seconds(1)) / writes_per_second) {}

  // Runs what follows from the writes that have finished, and so frees what they hold. The others go on.
  void Collect();
  // Takes back the writes that were not sent, and collects the rest.
  void BeginRound(Instant now);
  // `make` is called in EndRound, if the write may be sent before the next round.
  void Offer(WriteTarget target, std::function<Write()> make);
  // Offers to delete the object with this UID, whose path is the target's key. `then` is as the result of Write::send.
  void OfferDelete(const WriteTarget& target, const std::string& uid, const Write::Then& then);
  // For how long every round has offered a write for `key` in this lane. Empty if none is offered or under way.
  [[nodiscard]] std::optional<Duration> WaitOf(Lane lane, const std::string& key) const;
  // `round_period` says how long the queued writes have to last. Sets the health of each WriteStatus with a failure.
  // The totals take much memory to make, so they come last, and `make_room` runs just before.
  std::array<Backlog, kLaneCount> EndRound(
      Duration round_period, const std::function<void()>& make_room = [] {});

  // Sends one write if it is time, and returns when to call again. Empty means after the next EndRound.
  std::optional<Instant> SendNext(kube::Api& api, const Clock& clock);

 private:
  // An object whose write is due.
  struct Waiting {
    Lane lane = Lane::kRoutine;
    WriteStatus* status = nullptr;
    Instant since;
    Instant last_tried;
    Instant paused_until;
    Status health;
    std::function<Write()> make;  // set in a round that offers it
    bool is_under_way = false;
  };
  using Waitings = std::map<std::string, Waiting>;

  struct Job {
    Waitings::iterator object;  // only the round's thread looks at it
    Write write;
    Write::Then then;
    std::optional<kube::ApiError> error;
  };

  void Finish(Job& job);
  static std::deque<Job> MakeJobs(std::vector<Waitings::iterator> objects, std::size_t room);
  std::optional<std::size_t> NextLane();

  const Duration gap_;
  Instant round_;
  Waitings waiting_;

  std::mutex mutex_;  // guards all below
  std::array<std::deque<Job>, kLaneCount> queued_;
  std::array<int, kLaneCount> credit_{};
  std::vector<Job> finished_;
  Instant next_send_;
  kube::Backoff backoff_;
  std::uint64_t pauses_ = 0;
};

}  // namespace nodeledger
