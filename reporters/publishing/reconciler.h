#pragma once

#include <optional>
#include <string>

#include "kube/api.h"
#include "reporters/publishing/publish_status.h"

namespace nodeledger {

// What the watch of one object has shown since the last turn.
struct WatchNews {
  std::optional<std::string> version;  // set if the watch has shown a change; "" means that there is no object
  bool is_failing = false;
};

// Brings one stored object in line with ours. An ObjectPublisher calls it, always on the same thread.
class Reconciler {
 public:
  struct Turn {
    bool was_attempted = false;    // false if there was nothing to publish
    std::optional<Instant> again;  // when to take another turn, even if nothing happens
  };

  Reconciler() = default;
  Reconciler(const Reconciler&) = delete;
  Reconciler& operator=(const Reconciler&) = delete;
  virtual ~Reconciler() = default;

  // Runs once, before there is anything to publish. A failure is ignored, because the first turn will meet it too.
  virtual void Prepare(kube::Api& /*api*/) {}
  // Throws kube::ApiError or FieldError. The publisher then takes another turn after a backoff.
  virtual Turn Reconcile(kube::Api& api, const WatchNews& watch, PublishStatus& status) = 0;
};

}  // namespace nodeledger
