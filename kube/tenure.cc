#include "kube/tenure.h"

#include "support/sleep.h"

namespace nodeledger::kube {

using std::chrono::steady_clock;

Tenure::Tenure(Instant deadline)
    : deadline_(deadline), timer_([this](const std::stop_token& stop) {
        while (Lasts() && Sleep(TimeLeft(), stop)) {
        }
        End();
      }) {}

bool Tenure::ExtendTo(Instant deadline) {
  {
    const std::lock_guard lock(mutex_);
    if (steady_clock::now() < deadline_) deadline_ = deadline;
  }
  return Lasts();
}

bool Tenure::Lasts() const { return !ended_.stop_requested() && TimeLeft() > Duration(); }

Duration Tenure::TimeLeft() const {
  const std::lock_guard lock(mutex_);
  return deadline_ - steady_clock::now();
}

}  // namespace nodeledger::kube
