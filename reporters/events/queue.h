#pragma once

#include <deque>

#include "accounting/quota/tree.h"
#include "base/time.h"
#include "kube/api.h"

namespace nodeledger {

struct Event {
  std::string ns;
  Owner subject;
  bool is_warning = false;
  std::string reason;
  std::string message;
  WallTime time;
  bool is_only_one = false;  // dropped while the API server has an Event of the same subject and reason
};

// Delivers Events in order. A retry cannot create a duplicate, because an Event's name is derived from its subject,
// reason and time. Not thread-safe.
class EventQueue {
 public:
  // If 1,000 Events are already waiting, the oldest is dropped. The first drop in a row is logged.
  void Push(Event event);
  void PushAll(const EventQueue& more) {
    for (const Event& event : more.waiting_) Push(event);
  }
  void DropOldest(std::size_t count) {
    for (; count > 0 && !waiting_.empty(); --count) waiting_.pop_front();
  }

  // Throws kube::ApiError. After a transient error the Event stays queued for the next call. Otherwise it is dropped.
  void Deliver(kube::Writer& api);

  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  [[nodiscard]] std::size_t size() const { return waiting_.size(); }

 private:
  std::deque<Event> waiting_;
  bool is_dropping_ = false;
};

}  // namespace nodeledger
