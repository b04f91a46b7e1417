#pragma once

#include <optional>

#include "agent/serving/metrics_gate.h"
#include "agent/serving/scrapes.h"

namespace nodeledger {

// /healthz, /readyz and /metrics. Thread-safe.
class Routes {
 public:
  struct Sources {
    std::function<Status()> readiness;  // must be quick
    std::function<std::string()> metrics;
  };

  // With a `reviewer`, which must outlive it, only the tokens that this API server allows get the metrics, or the
  // reason for not being ready. Both can name any namespace.
  Routes(Sources sources, kube::Cluster* reviewer);

  void Serve(const ServedRequest& request, const Respond& respond);

 private:
  void Guard(const ServedRequest& request, const MetricsGate::OnVerdict& on_verdict);

  const std::function<Status()> readiness_;
  Scrapes scrapes_;
  std::optional<MetricsGate> gate_;  // last, because its thread calls scrapes_
};

}  // namespace nodeledger
