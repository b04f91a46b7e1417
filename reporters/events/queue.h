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
};

// Delivers Events in order, and each at most once: its name follows from its subject, reason and time. For one thread.
class EventQueue {
 public:
  // The oldest gives way once a thousand are waiting.
  void Push(Event event);

  // Throws kube::ApiError. An Event that is refused is dropped; after any other failure it waits for the next call.
  void Deliver(kube::Writer& api);

  [[nodiscard]] bool empty() const { return waiting_.empty(); }

 private:
  std::deque<Event> waiting_;
};

}  // namespace nodeledger
