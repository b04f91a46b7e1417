#pragma once

#include <optional>

#include "base/time.h"

namespace nodeledger {

// When to scan again if no event comes first.
class ScanSchedule {
 public:
  struct Outcome {
    bool had_event = false;      // the scan was caused by the kubelet or by a pod
    bool unsettled = false;      // see Holdings::unsettled
    bool blocked = false;        // nothing can be published
    bool needs_polling = false;  // some changes would go unnoticed without polling
  };

  // An `interval` of zero means no regular scan.
  explicit ScanSchedule(Duration interval) : interval_(interval) {}

  std::optional<Instant> Next(Instant now, const Outcome& outcome);

 private:
  Duration interval_;
  std::optional<Instant> last_activity_;  // when the last event came, or `blocked` last changed
  bool was_blocked_ = false;
};

}  // namespace nodeledger
