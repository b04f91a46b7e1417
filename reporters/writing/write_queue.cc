#include "reporters/writing/write_queue.h"

#include <algorithm>
#include <utility>

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

struct LaneSpec {
  const char* name;
  int weight;  // lanes that have writes waiting share the rate in this proportion
};

constexpr std::array<LaneSpec, kLaneCount> kLanes = {{{"renewal", 64},
                                                      {"totals", 64},
                                                      {"budget", 8},
                                                      {"condition", 8},
                                                      {"inherited", 4},
                                                      {"creation", 2},
                                                      {"acknowledgement", 1},
                                                      {"routine", 1},
                                                      {"history", 1}}};

// After the API server refuses a write, that object waits this long.
constexpr Duration kRetryRefused = 5s;
// The rate holds on average over this time, so that a few writes need not wait for each other.
constexpr Duration kBurst = 100ms;

std::size_t IndexOf(Lane lane) { return static_cast<std::size_t>(lane); }

// Deals out whole turns, so that every lane gets some room.
std::array<std::size_t, kLaneCount> ShareRoom(std::size_t room, const std::array<std::size_t, kLaneCount>& wanted) {
  std::array<std::size_t, kLaneCount> shares{};
  for (std::size_t dealt = 0; dealt < room && shares != wanted;) {
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
      const std::size_t more = std::min<std::size_t>(kLanes.at(lane).weight, wanted.at(lane) - shares.at(lane));
      shares.at(lane) += more;
      dealt += more;
    }
  }
  return shares;
}

}  // namespace

const char* NameOf(Lane lane) { return kLanes.at(IndexOf(lane)).name; }

void WriteQueue::Finish(Job& job) {
  Waiting& object = job.object->second;
  if (!job.error) {
    if (job.write.is_counted) object.status->NoteWrite();
    if (job.then) job.then();
    waiting_.erase(job.object);
    return;
  }
  object.is_under_way = false;
  object.last_tried = round_;
  object.health = {};
  if (job.write.excuses(*job.error)) return;
  ++object.status->failures;
  object.health = Failure{job.error->what()};
  if (!job.error->IsTransient()) object.paused_until = round_ + kRetryRefused;
}

void WriteQueue::Collect() {
  std::unique_lock lock(mutex_);
  std::vector<Job> finished = std::exchange(finished_, {});
  lock.unlock();
  for (Job& job : finished) Finish(job);
}

void WriteQueue::BeginRound(Instant now) {
  round_ = now;
  std::unique_lock lock(mutex_);
  const auto unsent = std::exchange(queued_, {});
  lock.unlock();
  for (const std::deque<Job>& lane : unsent) {
    for (const Job& job : lane) job.object->second.is_under_way = false;
  }
  for (auto& [key, object] : waiting_) {
    object.status->health = {};
    object.make = nullptr;  // it is still set if the last round ended in an exception
  }
  Collect();
}

void WriteQueue::Offer(WriteTarget target, std::function<Write()> make) {
  const auto [known, is_new] = waiting_.try_emplace(std::move(target.key));
  Waiting& object = known->second;
  if (is_new || object.lane != target.lane) object.since = round_;
  object.lane = target.lane;
  object.status = target.status;
  object.make = std::move(make);
}

void WriteQueue::OfferDelete(const WriteTarget& target, const std::string& uid, const Write::Then& then) {
  const auto send = [path = target.key, uid, then](kube::Api& api) {
    api.Delete(path, uid);
    return then;
  };
  Offer(target, [send] { return Write{send}; });
}

std::optional<Duration> WriteQueue::WaitOf(Lane lane, const std::string& key) const {
  const auto object = waiting_.find(key);
  if (object == waiting_.end() || object->second.lane != lane) return std::nullopt;
  return round_ - object->second.since;
}

std::deque<WriteQueue::Job> WriteQueue::MakeJobs(std::vector<Waitings::iterator> objects, std::size_t room) {
  // An object whose write has failed goes to the back.
  std::ranges::stable_sort(objects, {}, [](Waitings::iterator entry) {
    return std::pair(std::max(entry->second.since, entry->second.last_tried), entry->second.last_tried);
  });
  objects.resize(room);
  std::deque<Job> jobs;
  for (const Waitings::iterator entry : objects) jobs.push_back({entry, entry->second.make()});
  return jobs;
}

std::array<WriteQueue::Backlog, kLaneCount> WriteQueue::EndRound(Duration round_period,
                                                                 const std::function<void()>& make_room) {
  std::erase_if(waiting_, [](const auto& entry) { return !entry.second.make && !entry.second.is_under_way; });

  std::array<Backlog, kLaneCount> backlogs;
  std::array<std::vector<Waitings::iterator>, kLaneCount> ready;
  for (auto entry = waiting_.begin(); entry != waiting_.end(); ++entry) {
    const Waiting& object = entry->second;
    object.status->health.Update(object.health);
    Backlog& backlog = backlogs.at(IndexOf(object.lane));
    backlog = {backlog.writes + 1, std::max(backlog.longest_wait, round_ - object.since)};
    if (!object.is_under_way && round_ >= object.paused_until) ready.at(IndexOf(object.lane)).push_back(entry);
  }

  // Together the lanes get enough writes to use the whole rate until the next round.
  std::array<std::size_t, kLaneCount> wanted{};
  std::ranges::transform(ready, wanted.begin(), [](const auto& objects) { return objects.size(); });
  const std::array<std::size_t, kLaneCount> room =
      ShareRoom(static_cast<std::size_t>(round_period * 5 / 4 / gap_) + 1, wanted);
  std::array<std::deque<Job>, kLaneCount> jobs;
  const std::size_t totals = IndexOf(Lane::kTotals);
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
    if (lane != totals) jobs.at(lane) = MakeJobs(std::move(ready.at(lane)), room.at(lane));
  }
  make_room();
  jobs.at(totals) = MakeJobs(std::move(ready.at(totals)), room.at(totals));
  for (const std::deque<Job>& lane : jobs) {
    for (const Job& job : lane) job.object->second.is_under_way = true;
  }
  for (auto& [key, object] : waiting_) object.make = nullptr;

  const std::lock_guard lock(mutex_);
  queued_ = std::move(jobs);
  return backlogs;
}

// Smooth weighted round robin.
std::optional<std::size_t> WriteQueue::NextLane() {
  std::optional<std::size_t> best;
  int weights = 0;
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
    if (queued_.at(lane).empty()) continue;
    weights += kLanes.at(lane).weight;
    credit_.at(lane) += kLanes.at(lane).weight;
    if (!best || credit_.at(lane) > credit_.at(*best)) best = lane;
  }
  if (best) credit_.at(*best) -= weights;
  return best;
}

std::optional<Instant> WriteQueue::SendNext(kube::Api& api, const Clock& clock) {
  const Instant now = clock.Now();
  std::unique_lock lock(mutex_);
  if (now < next_send_) return next_send_;
  const std::optional<std::size_t> lane = NextLane();
  if (!lane) return std::nullopt;
  Job job = std::move(queued_.at(*lane).front());
  queued_.at(*lane).pop_front();
  next_send_ = std::max(next_send_, now - kBurst) + gap_;
  const std::uint64_t pauses_before = pauses_;
  lock.unlock();

  try {
    job.then = std::exchange(job.write.send, nullptr)(api);
  } catch (const kube::ApiError& error) {
    job.error = error;
  } catch (const std::exception& error) {
    job.error.emplace(kube::kUnprocessable, error.what());
  }

  lock.lock();
  if (!job.error) backoff_.Reset();
  // Writes that were under way together pause the queue only once.
  if (job.error && job.error->IsTransient() && pauses_ == pauses_before) {
    ++pauses_;
    next_send_ = std::max(next_send_, clock.Now() + backoff_.After(*job.error, now));
  }
  finished_.push_back(std::move(job));
  return now;
}

}  // namespace nodeledger
