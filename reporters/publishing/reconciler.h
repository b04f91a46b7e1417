#pragma once

#include <optional>
#include <string>

#include "kube/api.h"
#include "reporters/publishing/publish_status.h"

namespace nodeledger {

// What the watch of one object has shown since the last call of Reconcile.
struct WatchNews {
  std::optional<std::string> version;  // the new resourceVersion, if it changed; "" if there is no object
  bool is_failing = false;
};

// Makes one stored object match the desired state. An ObjectPublisher calls it, always on the same thread.
// One call of Reconcile is a "turn".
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

  // Runs once, before there is anything to publish. Errors are ignored, because Reconcile will run into them again.
  virtual void Prepare(kube::Api& /*api*/) {}
  // Throws kube::ApiError or FieldError. The publisher then takes another turn after a backoff.
  virtual Turn Reconcile(kube::Api& api, const WatchNews& watch, PublishStatus& status) = 0;
};

}  // namespace nodeledger
